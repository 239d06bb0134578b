// An ego's circle as a graph of its own, without the ego. The circle must have rows.
#pragma once

#include "state/circle.h"
#include "state/local_graph.h"

namespace kith {

// The friends who are tied to another, those with most ties first.
LocalGraph TiedFriends(const Circle& circle);

// The connected groups of two friends or more.
std::uint32_t CountGroups(const Circle& circle);

// The mean, over pairs of friends, of one over their distance, which is 0 where there is no path.
double LocalEfficiency(const Circle& circle);

}  // namespace kith
