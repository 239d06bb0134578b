#include "infer/partner/ranking.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kith {
namespace {

constexpr double kDispersionPower = 0.61;
constexpr double kEmbeddednessOffset = 5;
// Scores count to this power: against one rival, a lead of a fifth gives two chances in three.
constexpr double kSharpness = 4;
// The score of "none of them": that of two bridges among five common friends.
constexpr double kNobodysScore = 0.15;

// Looked up, because this is the inner loop of every verdict.
double Power(std::uint32_t dispersion) {
  static const std::vector<double> table = [] {
    std::vector<double> powers(1024);
    for (std::size_t i = 0; i < powers.size(); ++i) powers[i] = std::pow(i, kDispersionPower);
    return powers;
  }();
  return dispersion < table.size() ? table[dispersion] : std::pow(dispersion, kDispersionPower);
}

}  // namespace

double ParametricDispersion(TieCounts tie) {
  return Power(tie.dispersion) / (tie.embeddedness + kEmbeddednessOffset);
}

Ranking RankFriends(const State& state, ProfileId ego) {
  const auto before = [&](const Candidate& a, const Candidate& b) {
    if (b.id == kNobody || a.score != b.score) return a.score >= b.score;
    if (a.tie.embeddedness != b.tie.embeddedness) return a.tie.embeddedness > b.tie.embeddedness;
    return state.names()[a.id] < state.names()[b.id];
  };
  const std::span<const TieCounts> counts = state.graph().circle(ego).counts();
  Ranking ranking;
  for (Slot slot = 0; slot < counts.size(); ++slot) {
    const double score = ParametricDispersion(counts[slot]);
    if (score < ranking.back().score) continue;
    Candidate rising{state.graph().lists()[ego][slot].id, counts[slot], score};
    for (Candidate& place : ranking) {
      if (rising.id != kNobody && before(rising, place)) std::swap(rising, place);
    }
  }

  double total = std::pow(kNobodysScore, kSharpness);
  for (Candidate& candidate : ranking) {
    candidate.probability = std::pow(candidate.score, kSharpness);
    total += candidate.probability;
  }
  for (Candidate& candidate : ranking) candidate.probability /= total;
  return ranking;
}

}  // namespace kith
