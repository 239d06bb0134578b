// Dispersion under other ideas of "far apart". Each counts, for every friend v, the pairs of its
// neighbours in the circle that are far apart once v is taken out. No path is infinitely far.
#pragma once

#include <vector>

#include "state/ordered_circle.h"

namespace kith {

// Pairs that are not tied.
std::vector<double> PairsTwoHopsApart(const OrderedCircle& circle);
std::vector<double> PairsFourHopsApart(const OrderedCircle& circle);

struct Separations {
  std::vector<double> components;      // pairs with no path
  std::vector<double> disjoint_paths;  // pairs with fewer than two that share no node
};
// One search of the circle per friend, which makes this the dearest of them.
Separations PairsWeaklyJoined(const OrderedCircle& circle);

// Pairs in different Louvain communities, found once for the whole circle.
std::vector<double> PairsInOtherCommunities(const OrderedCircle& circle);

// The sizes of the groups among v's neighbours that no tie joins, the largest first.
std::vector<std::uint32_t> GroupsBridged(const Circle& circle, Slot v);

}  // namespace kith
