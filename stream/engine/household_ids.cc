#include "stream/engine/household_ids.h"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace kith {
namespace {

// Scrambled one to one, so that ids are unique, never 0, and do not look like a sequence.
HouseholdId NthHouseholdId(std::uint64_t n) {
  n *= 0x9e3779b97f4a7c15;
  return n ^ n >> 29;
}

}  // namespace

std::string Spelt(HouseholdId household) {
  return household == 0 ? "" : fmt::format("h{:016x}", household);
}

HouseholdId ParseHouseholdId(std::string_view spelt) {
  HouseholdId household = 0;
  if (!spelt.empty()) std::from_chars(spelt.data() + 1, spelt.data() + spelt.size(), household, 16);
  return spelt == Spelt(household) ? household : 0;
}

std::vector<std::vector<Housemates>> Tangles(std::vector<Housemates> groups,
                                             PublishedHousehold published) {
  std::vector<std::size_t> leader(groups.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](std::size_t group) {
    while (leader[group] != group) group = leader[group] = leader[leader[group]];
    return group;
  };
  absl::flat_hash_map<HouseholdId, std::size_t> first_heir;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const ProfileId member : groups[group]) {
      if (published(member) == 0) continue;
      const std::size_t heir = first_heir.try_emplace(published(member), group).first->second;
      leader[find(group)] = find(heir);
    }
  }
  std::vector<std::vector<Housemates>> tangles(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    tangles[find(group)].push_back(std::move(groups[group]));
  }
  std::erase_if(tangles, [](const auto& tangle) { return tangle.empty(); });
  return tangles;
}

std::vector<HouseholdId> InheritIds(std::span<const Housemates> groups,
                                    PublishedHousehold published, const Facts& facts,
                                    std::uint64_t& made) {
  struct Claim {
    int members = 0;
    Stamp settled = {Time::max(), 0};
  };
  absl::flat_hash_map<std::pair<std::size_t, HouseholdId>, Claim> claims;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const ProfileId id : groups[group]) {
      if (published(id) == 0) continue;
      Claim& claim = claims[{group, published(id)}];
      ++claim.members;
      const Profile& profile = facts.profile(id);
      claim.settled =
          std::min(claim.settled, std::max(profile.attributes_stamp, profile.household_stamp));
    }
  }
  std::vector<std::tuple<int, Stamp, std::size_t, HouseholdId>> order;
  for (const auto& [key, claim] : claims) {
    order.emplace_back(-claim.members, claim.settled, key.first, key.second);
  }
  std::ranges::sort(order);

  std::vector<HouseholdId> households(groups.size());
  absl::flat_hash_set<HouseholdId> taken;
  for (const auto& [members, settled, group, household] : order) {
    if (households[group] == 0 && taken.insert(household).second) households[group] = household;
  }
  for (HouseholdId& household : households) {
    if (household == 0) household = NthHouseholdId(++made);
  }
  return households;
}

}  // namespace kith
