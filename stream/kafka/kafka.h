// Kafka, for the rest of Kith. Only this folder sees librdkafka.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stream/files/event_log.h"
#include "stream/kafka/settings.h"
#include "stream/service/broker.h"

namespace kith {

struct TopicSettings {
  std::vector<std::string> inputs{};  // if empty, PREFIX.events, which is created when missing
  bool json = false;
  std::uint32_t shard = 0;
};

absl::StatusOr<std::unique_ptr<Broker>> ConnectToKafka(const KafkaSettings& kafka,
                                                       const TopicSettings& topics);

// Writes the events to a topic, which is created if missing, and waits until all are delivered.
// Each fact has a key of its own, so the topic may be compacted.
absl::Status SendEvents(const KafkaSettings& kafka, const std::string& topic, EventLog events);

// False too if the broker will not say.
bool IsCompactedTopic(const KafkaSettings& kafka, const std::string& topic);

// Visits a topic's committed records from its beginning: until the process stops or, with
// `to_end`, up to the end that it has now. Fetched::partition is the partition's own number.
absl::Status TailTopic(const KafkaSettings& kafka, const std::string& topic, bool to_end,
                       Broker::Visit visit);

// The same until the process stops, starting some `last` offsets before the end.
absl::Status FollowTopic(const KafkaSettings& kafka, const std::string& topic, std::int64_t last,
                         Broker::Visit visit);

}  // namespace kith
