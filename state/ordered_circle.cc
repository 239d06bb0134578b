#include "state/ordered_circle.h"

namespace kith {

OrderedCircle::OrderedCircle(const Circle& circle, std::span<const Slot> order) {
  std::vector<Slot> renumbered(order.size());
  slots.reserve(order.size());
  counts.reserve(order.size());
  for (const Slot slot : order) {
    if (circle.counts()[slot].embeddedness == 0) continue;
    renumbered[slot] = static_cast<Slot>(slots.size());
    slots.push_back(slot);
    counts.push_back(circle.counts()[slot]);
  }
  rows = BitMatrix(static_cast<Slot>(slots.size()));
  for (Slot s = 0; s < size(); ++s) {
    Word* const row = rows.Row(s);
    circle.rows().ForEachTied(slots[s], [&](Slot old) {
      row[renumbered[old] / 64] |= Word{1} << (renumbered[old] % 64);
    });
  }
}

}  // namespace kith
