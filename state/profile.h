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

struct Profile {
  std::optional<Time> created_at;

  Stamp attributes_stamp;
  std::vector<Attribute> attributes;  // sorted, each name once, no value empty
  std::optional<Time> adult_from;     // follows from the attributes

  Stamp consent_stamp;
  bool consents = false;  // meaningless until an event sets it

  Stamp relationship_stamp;
  v1::RelationshipStatus status{};
  ProfileId partner = kNobody;  // may be an erased profile

  Stamp household_stamp;
  std::string household;
};

// When a person with these attributes turns 18, or nullopt if they do not say. A stated age does
// not advance. Where there are two readings, the younger counts.
std::optional<Time> AdultFrom(const std::vector<Attribute>& attributes);

}  // namespace kith
