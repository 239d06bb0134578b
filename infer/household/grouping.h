// From pairs to households, by average link: merge the two groups with the highest mean pair
// probability while that clears a bar. Connected components would chain through one weak
// link; a mean does not.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace kith {

// Two groups merge only if some pair between them is this likely.
inline constexpr double kHousemateBar = 0.5;

// What the mean must reach: one half for two profiles, and slowly less for larger groups, because
// in a large household many pairs have little in common.
double BarToMerge(std::size_t members, std::size_t others);

struct ScoredPair {
  std::uint32_t a, b;
  double probability;
};

// For each item, the least item of its group. Items that declared one household start as a group,
// and never meet those of another; 0 declares nothing. Each pair is listed at most once, and one
// that is not counts as 0. Equal means go to the lesser items. Two groups never merge if a pair
// between them is `apart`, where that is given.
std::vector<std::uint32_t> GroupByAverageLink(
    std::vector<std::uint64_t> declared, std::span<const ScoredPair> pairs,
    const std::function<bool(std::uint32_t, std::uint32_t)>& apart = {});

}  // namespace kith
