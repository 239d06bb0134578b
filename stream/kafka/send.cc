#include <absl/container/flat_hash_map.h>

#include "base/log.h"
#include "stream/codec/encoder.h"
#include "stream/kafka/admin.h"
#include "stream/kafka/kafka.h"
#include "stream/kafka/producer.h"

namespace kith {
namespace {

constexpr std::size_t kEventsPerProgress = 1 << 16;

std::pair<Event::Kind, std::string> FactOf(const Event& event) {
  using enum Event::Kind;
  return {event.kind == kFriendshipRemoved ? kFriendshipCreated : event.kind, KeyOf(event)};
}

}  // namespace

absl::Status SendEvents(const KafkaSettings& kafka, const std::string& topic,
                        const EventLog& events) {
  KITH_ASSIGN_OR_RETURN(const auto admin, NewAdmin(kafka));
  KITH_RETURN_IF_ERROR(EnsureTopics(*admin, {EventsTopic(topic)}).status());
  KITH_ASSIGN_OR_RETURN(Producer producer, Producer::Create(kafka, std::nullopt));

  // In files, rows with no time come before all timed ones. On Kafka they would be stamped now, and
  // win. So one that a timed event overrides is left out, or backdated if it has more to say.
  absl::flat_hash_map<std::pair<Event::Kind, std::string>, Stamp> newest;
  if (!std::ranges::all_of(events, &Event::timed)) {
    for (const Event& event : events) {
      if (!event.timed) continue;
      Stamp& stamp = newest[FactOf(event)];
      stamp = std::max(stamp, event.stamp);
    }
  }
  std::size_t sent = 0;
  for (Event event : events) {
    const auto rival = event.timed || newest.empty() ? newest.end() : newest.find(FactOf(event));
    if (rival != newest.end() && rival->second > event.stamp) {
      if (!event.created_at) continue;
      event.stamp.time = kEarliestTime;
      event.timed = true;
    }
    KITH_RETURN_IF_ERROR(producer.Send(topic, KeyOf(event), ToMessage(event).SerializeAsString()));
    if (++sent % kEventsPerProgress == 0) {
      ShowProgress(fmt::format("sending: {} of {} events", sent, events.size()));
    }
  }
  KITH_RETURN_IF_ERROR(producer.Flush());
  Log("sent {} {} to {}", sent, sent == 1 ? "event" : "events", topic);
  return absl::OkStatus();
}

}  // namespace kith
