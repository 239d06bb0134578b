// Recursive dispersion (Backstrom and Kleinberg, 2014).
//
// Every friend starts at x = 1. In each round, v gets the squares of its neighbours' x, plus twice
// the product of the ends' x for each of its bridges, all over its embeddedness.
#pragma once

#include <vector>

#include "state/ordered_circle.h"

namespace kith {

// The round whose result is *the* recursive dispersion.
inline constexpr int kPublishedRound = 3;

// The scores after each of rounds 1 to `rounds`. Values roughly square each round, so those past
// the third are given as a share of the largest, which keeps their order.
std::vector<std::vector<double>> RecursiveDispersion(const OrderedCircle& circle, int rounds);

}  // namespace kith
