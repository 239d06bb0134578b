// How household ids pass from the groups that were published to those that replace them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "state/facts.h"

namespace kith {

using HouseholdId = std::uint64_t;  // 0 for none
using Housemates = std::vector<ProfileId>;
using PublishedHousehold = absl::FunctionRef<HouseholdId(ProfileId)>;

// Empty for none.
std::string Spelt(HouseholdId household);
HouseholdId ParseHouseholdId(std::string_view spelt);

// Sorts new groups into sets that share no published household. A set stands or falls together.
std::vector<std::vector<Housemates>> Tangles(std::vector<Housemates> groups,
                                             PublishedHousehold published);

// Each published id goes to the group with most of its members. Between equals it goes to those
// whose profile changed longest ago, since the others are likelier to have moved. The other groups
// get new ids, which `made` counts.
std::vector<HouseholdId> InheritIds(std::span<const Housemates> groups,
                                    PublishedHousehold published, const Facts& facts,
                                    std::uint64_t& made);

}  // namespace kith
