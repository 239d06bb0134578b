// Creates and inspects topics.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stream/kafka/client.h"

namespace kith {

struct TopicPlan {
  std::string name;
  std::int32_t partitions = -1;  // the broker's default
  Client::Properties config{};
};

// A topic of events. It keeps them all, since a lost disk is rebuilt from the first.
TopicPlan EventsTopic(std::string name);

// A handle that reads nothing, and whose ends are high watermarks. Under read_committed they would
// stop at the oldest open transaction, which may be another writer's and precede committed records.
absl::StatusOr<std::unique_ptr<Client>> NewAdmin(const KafkaSettings& settings);

// Creates those of the topics that are missing, and returns the partition count of each.
absl::StatusOr<std::map<std::string, std::int32_t>> EnsureTopics(
    Client& admin, const std::vector<TopicPlan>& plans);

// What a topic's settings say of how it is cleaned.
struct Cleanup {
  bool compacts() const { return policy.find("compact") != std::string::npos; }

  std::string policy;
  Duration tombstone_life{};
  std::optional<Duration> longest_lag;  // before a record may be compacted
};

absl::StatusOr<std::map<std::string, Cleanup>> DescribeCleanup(
    Client& admin, const std::vector<std::string>& topics);

// How long a command waits for its first answer from a broker.
inline constexpr Duration kFirstContact = std::chrono::seconds(10);

}  // namespace kith
