// Profiles that share a blocking key are worth comparing, unless a crowd shares it.
#pragma once

#include <span>
#include <vector>

#include "infer/household/column.h"

namespace kith {

// Keys for a profile's rare values, for the stretch of time or the square that it lies in, and for
// samples of its friends. A value that more than `crowd` have counts only together with another of
// these, so a city of a million falls into small blocks. Sorted.
std::vector<std::uint64_t> BlockingKeys(const Scene& scene, ProfileId id,
                                        std::span<const Column> columns,
                                        std::span<const Cell> cells, std::size_t crowd);

}  // namespace kith
