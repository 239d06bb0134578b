// What is known of one profile. Each fact carries the stamp of the event that set it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "state/age.h"
#include "state/profile_id.h"
#include "state/row_history.h"

namespace kith {

struct Attribute {
  std::string name;  // a Keyword()
  std::string value;

  auto operator<=>(const Attribute&) const = default;
};

// How long the facts about a barred id wait for it to return, in event time.
inline constexpr Duration kLongestAbsence = std::chrono::days(30);

// What an event's attributes say of the age.
StatedAge AgeIn(const Event& event, Time today);

struct Profile {
  // An attribute that was set, or cleared, on its own.
  struct Column {
    std::uint64_t name;  // a hash, which is odd if it tells the age
    Stamp stamp;
  };

  // Takes those of the event's attributes that are newer than its own. An event that gives no age
  // leaves that alone.
  void SetAttributes(const Event& event, Time today);
  // Brings `age` into line with the attributes, and drops any that only say "unknown".
  void Tidy(Time today);
  void NoteCreation(Time time);
  void ForgetUpTo(Time time, Time today);
  // Whether it has been created since its last erasure, and if so up to when its facts are void.
  std::optional<Time> ReturnedAfter() const;
  bool hidden() const;

  std::optional<Time> created_at;

  Stamp attributes_stamp;             // of the newest event that gave any
  std::vector<Attribute> attributes;  // sorted, each name once, no value unknown
  // Of the newest events that replaced all that do not tell the age, and all that do.
  Stamp replaced_stamp, age_replaced_stamp;
  std::vector<Column> columns;  // those that are newer still

  StatedAge age;                    // follows from the attributes
  std::optional<Time> age_read_at;  // of the newest event that gave an age, or had a place for one
  std::uint32_t age_key = 0;        // Event::key of the one that gave it

  Stamp consent_stamp;
  bool consents = false;  // meaningless until an event sets it

  Stamp relationship_stamp;
  v1::RelationshipStatus status{};
  ProfileId partner = kNobody;  // may be an erased profile

  Stamp household_stamp;
  std::string household;

  Stamp activity_stamp;
  bool inactive = false;

  // When it was said to be created, in order. Of any three within kLongestAbsence, the middle one
  // makes no difference, and is left out.
  absl::InlinedVector<Time, 2> creations;
  std::optional<Time> erased_at;
  std::vector<RowHistory> rows;  // one for each mapped table
};

}  // namespace kith
