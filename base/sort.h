#pragma once

#include <cstdint>
#include <span>

namespace kith {

// With vector instructions, several times as fast as std::sort.
void SortNumbers(std::span<std::uint64_t> numbers);

}  // namespace kith
