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
    // The column and not the row, which is the same, so that no write waits for the last.
    Word* const column = rows.Row(0) + s / 64;
    const Word bit = Word{1} << (s % 64);
    circle.rows().ForEachTied(slots[s], [&, stride = rows.stride()](Slot old) {
      column[renumbered[old] * stride] |= bit;
    });
  }
}

}  // namespace kith
