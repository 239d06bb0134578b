// The odds that two profiles share a household, by weight of evidence (Fellegi and Sunter).
//
// They are a prior times one factor per finding: how much likelier that finding is for housemates
// than for others. What either profile leaves unknown is no finding. "Others" are those who are
// like the pair in what has been counted already, so that nothing counts twice: friends share a
// town anyway, and neighbours a postcode.
#pragma once

#include <array>
#include <vector>

#include "infer/household/roster.h"

namespace kith {

// How one kind of pair compares in one column.
struct Likeness {
  // Up to a factor that is the same for every kind.
  double Of(Level level, double share) const {
    return level == kEqual ? inherited + (1 - inherited) * share : (1 - inherited) * apart[level];
  }

  // One has the other's value with this chance, and otherwise draws one as anybody would.
  double inherited = 0;
  std::array<double, kUnequalLevels> apart{};  // the shares of the levels, if they are unequal
};

struct Weights {
  struct OfColumn {
    Likeness housemates;
    std::array<Likeness, 3> others;  // by the closeness of their overlap
    // For pairs that are close in an earlier column. The first that applies counts.
    std::vector<std::pair<std::size_t, Likeness>> implied;
    bool spelt = false;  // a category, so that kNear is a slip
    double own = 0;      // the share of all profiles that are one's housemates and have one's value
    double most = 0;     // that a match can weigh
  };

  double Factor(const Comparison& pair, std::size_t column, std::size_t closeness) const;
  double Factor(const Overlap& overlap) const {
    return overlap.known() ? overlap_factors[overlap.level()] : 1;
  }
  double Odds(const Comparison& pair) const;
  double Probability(const Comparison& pair) const { return 1 - 1 / (1 + Odds(pair)); }

  double prior_odds = 0;
  double most_circumstantial = 0;  // that anything short of a match can weigh
  std::vector<OfColumn> columns;
  std::array<double, Overlap::kLevels> overlap_factors{};
};

inline bool IsClose(Level level) { return level >= 4 && level != kUnknown; }

// Learns them with no labels, from `people`, shuffled. The result does not depend on how profiles
// are numbered.
Weights LearnWeights(const Scene& scene, const Roster& roster, std::span<const ProfileId> people);

}  // namespace kith
