// Sets of profiles in one flat list: the households, or the two ends of each tie.
#pragma once

#include <span>
#include <vector>

#include "infer/household/training.h"

namespace kith {

class Groups {
 public:
  // Both are in an order that depends on the ids alone. Whoever has no label lives alone, and those
  // who have opted out are in no household.
  static Groups Households(const Population& population, const HouseholdLabels& labels);
  static Groups Ties(const Scene& scene);

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const ProfileId> operator[](std::size_t group) const {
    return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

  // The same sizes, with members at random.
  Groups Shuffled() const;

 private:
  std::vector<ProfileId> members_;
  std::vector<std::size_t> starts_ = {0};
};

// The account-level graph: two households are tied when any of their members are.
FriendLists AccountGraph(const FriendLists& lists, const Groups& households);

}  // namespace kith
