// Counting how pairs compare, for the weights of evidence.
#pragma once

#include <algorithm>
#include <numeric>

#include "infer/household/weights.h"

namespace kith {

// The weight of a first guess.
inline constexpr double kImaginedPairs = 4;
// No household is this large, so what such a crowd has in common, it has anyway.
inline constexpr std::size_t kCrowd = 20;

class Tally {
 public:
  void Add(const Comparison& pair, double weight = 1) {
    for (std::size_t c = 0; c < pair.x.size(); ++c) {
      const Level level = pair.levels[c];
      if (level == kUnknown) continue;
      const double chance = (pair.x[c].share + pair.y[c].share) / 2;
      columns_[c].excess += weight * ((level == kEqual ? 1 : 0) - chance);
      columns_[c].room += weight * (1 - chance);
      if (level != kEqual) columns_[c].apart[level] += weight;
    }
  }

  Likeness Of(std::size_t column, const Likeness& guess) const {
    constexpr double kMaxInherited = 0.98;  // people mistype, and move
    const auto& [excess, room, apart] = columns_[column];
    Likeness likeness;
    likeness.inherited = std::clamp(
        (excess + kImaginedPairs * guess.inherited) / (room + kImaginedPairs), 0.0, kMaxInherited);
    const double unequal = std::accumulate(apart.begin(), apart.end(), kImaginedPairs);
    for (Level level = 0; level < kUnequalLevels; ++level) {
      likeness.apart[level] = (apart[level] + kImaginedPairs * guess.apart[level]) / unequal;
    }
    return likeness;
  }

  const std::array<double, kUnequalLevels>& apart(std::size_t column) const {
    return columns_[column].apart;
  }

 private:
  struct Counts {
    double excess = 0, room = 0;  // matches beyond chance, and how many there could have been
    std::array<double, kUnequalLevels> apart{};
  };

  std::array<Counts, kMaxColumns> columns_{};
};

using ByOverlap = std::array<double, Overlap::kLevels>;

inline ByOverlap Shares(ByOverlap counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), kImaginedPairs);
  for (double& count : counts) count = (count + kImaginedPairs / Overlap::kLevels) / total;
  return counts;
}

// Fills in how pairs compare that are not housemates, as far as that can be counted without knowing
// who is. Returns the shares of their overlaps. `people` are shuffled, and none is blank.
ByOverlap CountOthers(const Scene& scene, const Roster& roster, std::span<const ProfileId> people,
                      Weights& weights);

}  // namespace kith
