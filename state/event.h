// An event, decoded and checked, as the engine takes it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/time.h"

namespace kith {

namespace v1 {
enum RelationshipStatus : int;  // defined in events.pb.h, a heavy header
}

// Of two events about one fact, the one with the greater stamp wins.
struct Stamp {
  Time time = Time::min();     // the event's own time, or one that stands in for it
  std::uint64_t position = 0;  // where it was read; above 0 for every event

  auto operator<=>(const Stamp&) const = default;
};

struct AttributeView {
  std::string_view name, value;
};

// An attribute with this value keeps the one it had. Debezium sends it for a large column that an
// update left alone.
inline constexpr std::string_view kUnchangedValue = "__debezium_unavailable_value";

// What two profiles are known not to be.
struct Correction {
  bool not_partners = false, not_housemates = false;

  bool operator==(const Correction&) const = default;
};

// Owns nothing: its views last as long as the call that is given the event.
struct Event {
  enum class Kind : std::uint8_t {
    kProfileCreated,
    kFriendshipCreated,
    kFriendshipRemoved,
    kInteraction,
    kRelationshipDeclared,
    kHouseholdDeclared,
    kConsentChanged,
    kProfileDeleted,
    kPairCorrected,
  };
  static constexpr std::size_t kKinds = static_cast<std::size_t>(Kind::kPairCorrected) + 1;

  Kind kind{};
  bool timed = false;          // stamp.time is the event's own, so it is evidence
  bool allowed = false;        // kConsentChanged
  bool from_snapshot = false;  // it repeats what a database holds, and is not news
  v1::RelationshipStatus status{};
  Stamp stamp{};
  std::string_view id{};     // the profile, or `a`
  std::string_view other{};  // `b`, or the declared partner
  std::string_view label{};  // an interaction's kind, or the declared household
  std::span<const AttributeView> attributes{};
  std::optional<Time> created_at{};
  std::optional<std::uint32_t> weight{};  // of a friendship or an interaction
  Correction correction{};
  // Above 0 for a tombstone: the first position of its partition. Having no time of its own, it
  // undoes what was read between there and itself, as of that fact's time.
  std::uint64_t undoes_from = 0;

  bool is_about_pair() const {
    return kind == Kind::kFriendshipCreated || kind == Kind::kFriendshipRemoved ||
           kind == Kind::kInteraction || kind == Kind::kPairCorrected;
  }
};

}  // namespace kith
