#include "infer/household/weights.h"

#include <algorithm>

namespace kith {

double Weights::Factor(const Comparison& pair, std::size_t column, std::size_t closeness) const {
  const Level level = pair.levels[column];
  if (level == kUnknown) return 1;
  const OfColumn& weights = columns[column];
  const Likeness* others = &weights.others[closeness];
  for (const auto& [earlier, likeness] : weights.implied) {
    if (!IsClose(pair.levels[earlier])) continue;
    if (likeness.inherited >= others->inherited) others = &likeness;
    break;
  }
  const double share = std::max(pair.x[column].share, pair.y[column].share);
  const double housemates = weights.housemates.Of(level, share);
  if (level == kEqual) {
    // Of those who have a rare value, many are the housemates themselves.
    const double strangers = std::max(share - weights.own, share / 3);
    return std::clamp(housemates / others->Of(level, strangers), 1.0, weights.most);
  }
  // A slip in a common name says no more than the name itself.
  const double by_chance = level == kNear && weights.spelt ? housemates * share : 0;
  return std::min(housemates / (others->Of(level, share) + by_chance),
                  level == 0 ? 1 : most_circumstantial);
}

double Weights::Odds(const Comparison& pair) const {
  const std::size_t closeness = pair.overlap.closeness();
  double odds = prior_odds * Factor(pair.overlap);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    odds *= Factor(pair, column, closeness);
  }
  return odds;
}

}  // namespace kith
