#include "study/report/groups.h"

#include "study/dice.h"

namespace kith {

Groups Groups::Households(const Population& population, const HouseholdLabels& labels) {
  const std::vector<ProfileId> people = population.Shuffled();
  absl::flat_hash_map<std::uint64_t, std::vector<ProfileId>> labelled;
  for (const ProfileId id : people) {
    if (labels[id] != 0) labelled[labels[id]].push_back(id);
  }
  Groups groups;
  for (const ProfileId& id : people) {
    const std::span<const ProfileId> members =
        labels[id] == 0 ? std::span(&id, 1) : labelled[labels[id]];
    if (members.front() != id) continue;
    groups.members_.insert(groups.members_.end(), members.begin(), members.end());
    groups.starts_.push_back(groups.members_.size());
  }
  return groups;
}

Groups Groups::Ties(const Scene& scene) {
  const Population& population = scene.population;
  Groups groups;
  std::vector<ProfileId> later;
  for (const ProfileId id : population.Shuffled()) {
    later.clear();
    for (const Friend& other : scene.lists[id]) {
      if (population.traits[other.id] &&
          population.name_hashes[other.id] > population.name_hashes[id])
        later.push_back(other.id);
    }
    population.Shuffle(later);
    for (const ProfileId other : later) {
      groups.members_.insert(groups.members_.end(), {id, other});
      groups.starts_.push_back(groups.members_.size());
    }
  }
  return groups;
}

Groups Groups::Shuffled() const {
  Groups shuffled = *this;
  Dice(1).Shuffle(shuffled.members_);
  return shuffled;
}

FriendLists AccountGraph(const FriendLists& lists, const Groups& households) {
  std::vector<ProfileId> account_of(lists.size(), kNobody);
  for (ProfileId account = 0; account < households.size(); ++account) {
    for (const ProfileId member : households[account]) account_of[member] = account;
  }
  FriendLists accounts;
  accounts.Resize(static_cast<ProfileId>(households.size()));
  ProfileSet tied;
  for (ProfileId account = 0; account < households.size(); ++account) {
    tied.Clear();
    for (const ProfileId member : households[account]) {
      for (const Friend& other : lists[member]) {
        if (account_of[other.id] < account && tied.Insert(account_of[other.id]))
          accounts.Add(account, account_of[other.id]);
      }
    }
  }
  return accounts;
}

}  // namespace kith
