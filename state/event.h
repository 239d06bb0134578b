// An event, decoded and checked, as the engine takes it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "state/stamp.h"

namespace kith {

namespace v1 {
enum RelationshipStatus : int;  // defined in events.pb.h, a heavy header
}

struct AttributeView {
  std::string_view name, value;
};

// An attribute with this value keeps the one it had. Debezium sends it for a large column that an
// update left alone.
inline constexpr std::string_view kUnchangedValue = "__debezium_unavailable_value";

// What happened to the row of a profile, where an event comes from one.
enum class RowOp : std::uint8_t {
  kNone,
  kUpdate,
  kInsert,  // or it may be one
  kDelete,
  kDeleteKey,  // a tombstone, of a row that may live on under another key
};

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
    kActivityChanged,
  };
  static constexpr std::size_t kKinds = static_cast<std::size_t>(Kind::kActivityChanged) + 1;

  Kind kind{};
  bool timed = false;          // stamp.time is the event's own, so it is evidence
  bool allowed = false;        // kConsentChanged and kActivityChanged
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
  RowOp row = RowOp::kNone;
  bool merges = false;      // it leaves alone the attributes that it lacks, or any known consent
  bool lists_age = false;   // its mapping has an age, so one that it lacks is unknown
  bool restores = false;    // an update that may undo a deletion, as an insert would
  bool may_repeat = false;  // an interaction from a later snapshot
  bool scheduled = false;   // `due` had not come when it was written
  std::uint32_t key = 0;    // a hash of its record's key, on a compacted topic
  // Set for a tombstone. Having no time of its own, it undoes what was read from its partition.
  std::optional<Origin> tombstone{};
  Time due = Time::min();  // the date that a row gives for its own end

  // The stamp with which it replaces a fact, if it does.
  std::optional<Stamp> Over(Stamp known) const {
    if (!tombstone) return stamp.Follows(known) ? std::optional(stamp) : std::nullopt;
    return tombstone->IsPartitionOf(known.position) ? std::optional(known.JustAfter())
                                                    : std::nullopt;
  }
  bool is_about_pair() const {
    return kind == Kind::kFriendshipCreated || kind == Kind::kFriendshipRemoved ||
           kind == Kind::kInteraction || kind == Kind::kPairCorrected;
  }
};

}  // namespace kith
