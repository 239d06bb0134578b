#include "infer/household/model.h"

#include <algorithm>

namespace kith {
namespace {

constexpr double kSurest = 1e100;  // odds; so that a thousand findings cannot overflow

double Odds(const HouseholdModel& model, const Traits& a, const Traits& b,
            std::optional<std::size_t> overlap) {
  double odds = model.prior_odds;
  model.ForEachFinding(a, b, overlap, [&](std::uint64_t, double factor) {
    odds = std::min(odds * factor, kSurest);
  });
  return odds;
}

}  // namespace

std::optional<std::size_t> GapLevel(const Traits& a, const Traits& b) {
  if (!a.created_at || !b.created_at) return std::nullopt;
  const auto [first, last] = std::minmax(*a.created_at, *b.created_at);
  return std::ranges::count_if(kCreationGaps, [&](Duration gap) { return last > first + gap; });
}

std::optional<std::size_t> OverlapLevel(const FriendLists& lists, ProfileId a, ProfileId b) {
  if (lists.degree(a) == 0 || lists.degree(b) == 0) return std::nullopt;
  return OverlapLevel(lists.Find(a, b) != kNoSlot, lists.Common(a, b).size(), lists.degree(a),
                      lists.degree(b));
}

std::size_t OverlapLevel(bool tied, std::size_t common, std::size_t degree_a,
                         std::size_t degree_b) {
  // Jaccard similarity, shrunk so that one shared friend out of one is not a perfect match.
  const std::size_t either = degree_a + degree_b - common + (tied ? 0 : 2);
  const double similarity = static_cast<double>(common) / static_cast<double>(either);
  const auto grade = std::ranges::count_if(std::array{0.0, 0.1, 0.25, 0.5},
                                           [&](double bound) { return similarity > bound; });
  return grade + (tied ? kOverlapLevels / 2 : 0);
}

double HouseholdModel::Commonness(const Attribute& attribute, std::uint64_t value) const {
  const auto crowd = crowds.find(value);
  const double others = crowd == crowds.end() ? 1 : crowd->second - 1;
  return others / std::max(attribute.known - 1, 1.0);
}

double HouseholdModel::Probability(const Traits& a, const Traits& b,
                                   std::optional<std::size_t> overlap) const {
  const double odds = Odds(*this, a, b, overlap);
  return odds / (1 + odds);
}

double HouseholdModel::BestOdds(const Traits& a, const Traits& b) const {
  // Other findings depend on the overlap only through InSameCircles(), so try its best level on
  // each side of that.
  const auto* const close = overlap_factors.begin() + kFirstCloseLevel;
  double best = 0;
  for (const auto* level : {std::max_element(overlap_factors.begin(), close),
                            std::max_element(close, overlap_factors.end())}) {
    const double odds = Odds(*this, a, b, level - overlap_factors.begin());
    best = std::max({best, odds, level < close ? odds / *level : 0});  // or no friends at all
  }
  return best;
}

}  // namespace kith
