// What is known of one profile. Each fact carries the stamp of the event that set it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "state/event.h"
#include "state/profile_id.h"

namespace kith {

struct Attribute {
  std::string name;  // a Keyword()
  std::string value;

  auto operator<=>(const Attribute&) const = default;
};

inline constexpr int kAdultAge = 18;

// Whether an attribute of that name is an age or a birth date.
bool TellsAge(std::string_view name);

// What a profile's attributes say of its age. Where there are two readings, the younger counts.
struct StatedAge {
  static StatedAge Of(const std::vector<Attribute>& attributes);

  // In whole years, or nullopt if they do not say.
  std::optional<int> At(Time now) const;
  bool operator==(const StatedAge&) const = default;

  std::optional<int> years;  // which does not advance
  std::optional<std::chrono::year_month_day> born;
};

struct Profile {
  std::optional<Time> created_at;

  Stamp attributes_stamp;
  std::vector<Attribute> attributes;  // sorted, each name once, no value empty
  StatedAge age;                      // follows from the attributes

  Stamp consent_stamp;
  bool consents = false;  // meaningless until an event sets it

  Stamp relationship_stamp;
  v1::RelationshipStatus status{};
  ProfileId partner = kNobody;  // may be an erased profile

  Stamp household_stamp;
  std::string household;
};

}  // namespace kith
