// For the vectors that are most of Kith's memory, which cannot afford to double.
#pragma once

#include <cstddef>
#include <vector>

namespace kith {

constexpr std::size_t WithRoomToGrow(std::size_t size) { return size + size / 8 + 2; }

template <class T>
void PushGently(std::vector<T>& items, const T& item) {
  if (items.size() == items.capacity()) items.reserve(WithRoomToGrow(items.size()));
  items.push_back(item);
}

}  // namespace kith
