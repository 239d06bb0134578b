// The part of an ego's circle that has ties, renumbered in the order of the friends' ids. What is
// computed on it does not depend on history, down to the last bits of a sum.
#pragma once

#include <span>
#include <vector>

#include "state/circle.h"

namespace kith {

struct OrderedCircle {
  // `order` lists every slot once. The circle must have rows.
  OrderedCircle(const Circle& circle, std::span<const Slot> order);

  Slot size() const { return rows.size(); }

  std::vector<Slot> slots;  // each one's slot in the circle itself
  std::vector<TieCounts> counts;
  BitMatrix rows;
};

}  // namespace kith
