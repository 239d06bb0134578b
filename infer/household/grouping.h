// From pairs to households, by average link: merge the two groups with the highest mean pair
// probability while that is at least one half. Connected components would chain through one weak
// link; a mean does not.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kith {

inline constexpr double kHousemateBar = 0.5;

struct ScoredPair {
  std::uint32_t a, b;
  double probability;
};

// For each of `size` items, the least item of its group. Each pair is listed at most once, and one
// that is not counts as 0. Equal means go to the lesser items.
std::vector<std::uint32_t> GroupByAverageLink(std::uint32_t size,
                                              std::span<const ScoredPair> pairs);

}  // namespace kith
