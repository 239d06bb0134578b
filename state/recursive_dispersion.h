// Recursive dispersion (Backstrom and Kleinberg, 2014), computed on request.
//
// Every friend starts at x = 1. In each round, v gets the squares of its neighbours' x, plus twice
// the product of the ends' x for each of its bridges, all over its embeddedness.
#pragma once

#include <span>
#include <vector>

#include "state/circle.h"

namespace kith {

// The score after three rounds, for each of `order`, which lists every slot once. Sums run in that
// order: give one that does not depend on history, and neither will the last bits. The circle must
// have rows.
std::vector<double> RecursiveDispersion(const Circle& circle, std::span<const Slot> order);

}  // namespace kith
