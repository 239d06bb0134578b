#include <algorithm>
#include <random>

#include <absl/container/flat_hash_map.h>

#include "base/log.h"
#include "base/text.h"
#include "state/profile.h"
#include "stream/codec/encoder.h"
#include "stream/engine/options.h"
#include "stream/kafka/admin.h"
#include "stream/kafka/kafka.h"
#include "stream/kafka/producer.h"

namespace kith {
namespace {

using enum Event::Kind;

constexpr std::size_t kSendsPerProgress = 1 << 16;

// What the event is about, which picks its partition: the sorted pair, or the id.
std::string SubjectOf(const Event& event) {
  if (!event.is_about_pair()) return std::string(event.id);
  return PairAsJson(std::min(event.id, event.other), std::max(event.id, event.other));
}

std::string KeyOf(std::string_view fact, std::string_view subject_json) {
  return fmt::format(R"({{"{}":{}}})", fact, subject_json);
}

// Compaction keeps the last record of each key. An age and a weight outlive the events that leave
// them out, so the events that give one have a key of their own.
std::string KeyOf(const Event& event, Time today) {
  switch (event.kind) {
    case kFriendshipCreated:
    case kFriendshipRemoved:
      return event.weight ? KeyOf("weight", SubjectOf(event)) : SubjectOf(event);
    case kPairCorrected:
      return KeyOf("correction", SubjectOf(event));
    case kInteraction:
      return KeyOf("interaction", AsJson(fmt::format("{:x}", event.stamp.position)));
    case kProfileCreated:
      return KeyOf(AgeIn(event, today).stated() ? "age" : "profile", AsJson(event.id));
    case kRelationshipDeclared:
      return KeyOf("relationship", AsJson(event.id));
    case kHouseholdDeclared:
      return KeyOf("household", AsJson(event.id));
    case kConsentChanged:
      return KeyOf("consent", AsJson(event.id));
    case kActivityChanged:
      return KeyOf("activity", AsJson(event.id));
    case kProfileDeleted:
      break;
  }
  return std::string(event.id);
}

// Turns events, in the order of their stamps, into those that give the same facts on a topic.
class Rewriter {
 public:
  Rewriter(const EventLog& events, Time today) : today_(today) {
    if (std::ranges::all_of(events, &Event::timed)) return;
    for (const Event& event : events) {
      if ((event.timed || event.restores) && event.kind != kInteraction)
        newest_[FactOf(event)] = event.stamp;
    }
  }

  // False if it is left out. Its attributes last until the next call.
  bool Rewrite(Event& event) {
    if (event.kind == kConsentChanged && event.merges) return false;
    event.timed |= event.restores;
    if (event.kind == kInteraction) event.stamp.position = ++interactions_;
    if (event.kind == kProfileDeleted) profiles_.erase(std::string(event.id));
    if (event.weight && event.kind == kFriendshipCreated && !event.timed) {
      std::uint32_t& greatest = weights_[SubjectOf(event)];
      event.weight = greatest = std::max(greatest, *event.weight);
    }

    // In files, rows with no time come before all timed ones. On Kafka they would be stamped now,
    // and win. So one that a timed event overrides is left out, or backdated if it has more to say.
    const bool overridden = IsOlder(event, FactOf(event));
    const bool erased = IsOlder(event, {kProfileDeleted, std::string(event.id)}) ||
                        IsOlder(event, {kProfileDeleted, std::string(event.other)});
    if (event.kind == kProfileCreated) Merge(event, overridden);
    if (overridden && !event.created_at && !event.weight && event.kind != kProfileDeleted)
      return false;
    if ((overridden || erased) && event.kind != kProfileDeleted) {
      event.stamp.time = kEarliestTime;
      event.timed = true;
    }
    return true;
  }

 private:
  using Fact = std::pair<Event::Kind, std::string>;

  static Fact FactOf(const Event& event) {
    return {event.kind == kFriendshipRemoved ? kFriendshipCreated : event.kind, SubjectOf(event)};
  }

  bool IsOlder(const Event& event, const Fact& fact) const {
    const auto rival = event.timed || newest_.empty() ? newest_.end() : newest_.find(fact);
    return rival != newest_.end() && rival->second > event.stamp;
  }

  // On a topic an event replaces all attributes, so each carries those of the rows before it.
  void Merge(Event& event, bool overridden) {
    const std::string id(event.id);
    if (!event.merges && !overridden && !profiles_.contains(id)) return;
    Profile& profile = profiles_[id];
    profile.SetAttributes(event, today_);
    attributes_.clear();
    for (const auto& [name, value] : profile.attributes) attributes_.push_back({name, value});
    event.attributes = attributes_;
  }

  Time today_;
  absl::flat_hash_map<Fact, Stamp> newest_;
  absl::flat_hash_map<std::string, Profile> profiles_;
  absl::flat_hash_map<std::string, std::uint32_t> weights_;
  std::vector<AttributeView> attributes_;
  std::uint64_t interactions_ = std::uint64_t{std::random_device()()}
                                << 32;  // unlike another call's
};

}  // namespace

absl::Status SendEvents(const KafkaSettings& kafka, const std::string& topic, EventLog events) {
  KITH_ASSIGN_OR_RETURN(const auto admin, NewAdmin(kafka));
  KITH_ASSIGN_OR_RETURN(const auto topics, EnsureTopics(*admin, {EventsTopic(topic)}));
  KITH_ASSIGN_OR_RETURN(Producer producer, Producer::Create(kafka, std::nullopt));
  const Shard partitions{.count = static_cast<std::uint32_t>(topics.at(topic))};
  const bool erases = std::ranges::count(events, kProfileDeleted, &Event::kind) > 0;
  const bool compacted = erases && IsCompactedTopic(kafka, topic);
  const Time today = WallClock();

  events.SortByStamp();
  Rewriter rewriter(events, today);
  std::size_t sent = 0;
  const auto send = [&](Event event) {
    if (!rewriter.Rewrite(event)) return absl::OkStatus();
    const auto partition = static_cast<std::int32_t>(partitions.OwnerOf(SubjectOf(event)));
    KITH_RETURN_IF_ERROR(
        producer.Send(topic, KeyOf(event, today), ToMessage(event).SerializeAsString(), partition));
    if (++sent % kSendsPerProgress == 0) {
      ShowProgress(fmt::format("sending: {} of {} events", sent, events.size()));
    }
    if (event.kind != kProfileDeleted || !compacted) return absl::OkStatus();
    for (const char* fact :
         {"age", "profile", "relationship", "household", "consent", "activity"}) {
      KITH_RETURN_IF_ERROR(
          producer.Send(topic, KeyOf(fact, AsJson(event.id)), std::nullopt, partition));
    }
    return absl::OkStatus();
  };
  // A deletion with no time covers all else in its files.
  const auto is_final = [](const Event& event) {
    return event.kind == kProfileDeleted && !event.timed;
  };
  for (const bool final : {false, true}) {
    for (const Event& event : events) {
      if (is_final(event) == final) KITH_RETURN_IF_ERROR(send(event));
    }
  }
  KITH_RETURN_IF_ERROR(producer.Flush());
  Log("sent {} {} to {}", sent, sent == 1 ? "event" : "events", topic);
  return absl::OkStatus();
}

}  // namespace kith
