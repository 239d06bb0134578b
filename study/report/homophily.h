// How alike the members of groups are. Each pair counts in both directions, and one with an unknown
// value does not count.
#pragma once

#include "infer/household/column.h"
#include "study/report/figure.h"
#include "study/report/groups.h"

namespace kith {

// By the attribute's type: Newman's r for categories, Pearson's for numbers and dates, and for
// places the distance correlation, on a sample of 2,000 pairs. `cells` are by ProfileId.
Figure Homophily(AttributeType type, std::span<const Cell> cells, const Groups& groups);

// Pearson's r of the degrees at the two ends of a tie.
Figure Assortativity(const FriendLists& lists);

}  // namespace kith
