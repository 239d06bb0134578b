#include "base/sort.h"

#include <algorithm>

#include <hwy/contrib/sort/vqsort.h>

namespace kith {

void SortNumbers(std::span<std::uint64_t> numbers) {
  // The library asks the kernel for a random seed each time, which a short sort does not repay.
  if (numbers.size() < 128) return std::sort(numbers.begin(), numbers.end());
  thread_local const hwy::Sorter sorter;
  sorter(numbers.data(), numbers.size(), hwy::SortAscending());
}

}  // namespace kith
