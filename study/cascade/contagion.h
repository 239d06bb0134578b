// A model of recurring cascades (Cheng and others, 2016). An item turns up 50 times in 1,000 days,
// at random. Whoever has it shares it for one day, and each friend takes it up the next with some
// chance, or with a tenth of that if they have shared it before.
#pragma once

#include <span>
#include <vector>

#include "state/friend_lists.h"

namespace kith {

// How many share it on each day. There must be a profile.
std::vector<std::uint32_t> SimulateContagion(const FriendLists& lists, double chance,
                                             std::uint64_t seed);

// Roughly the chance above which an outbreak grows. There must be a tie.
double EpidemicThreshold(const FriendLists& lists);

// The graph on `order`, renumbered so, and with its lists in that order: a seed then gives the same
// outbreaks however the graph was read.
FriendLists InOrder(const FriendLists& lists, std::span<const ProfileId> order);

}  // namespace kith
