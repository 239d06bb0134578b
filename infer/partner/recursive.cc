#include "infer/partner/recursive.h"

#include <algorithm>

namespace kith {

std::vector<std::vector<double>> RecursiveDispersion(const OrderedCircle& circle, int rounds) {
  const std::span<const Bridges> bridges = ListBridges(circle.rows);
  std::vector<std::vector<double>> scores(rounds, std::vector<double>(circle.size()));
  for (Slot v = 0; v < circle.size(); ++v) {
    scores[0][v] = 1 + 2.0 * circle.counts[v].dispersion / circle.counts[v].embeddedness;
  }
  for (int round = 2; round <= rounds; ++round) {
    const double* const x = scores[round - 2].data();
    std::vector<double>& next = scores[round - 1];
    for (Slot v = 0; v < circle.size(); ++v) {
      double squares = 0;
      circle.rows.ForEachTied(v, [&](Slot w) { squares += x[w] * x[w]; });
      next[v] = squares;
    }
    for (const Bridges& group : bridges) {
      double others = 0;
      ForEachBit(group.others, 64 * group.word, [&](Slot t) { others += x[t]; });
      next[group.via] += 2 * x[group.end] * others;
    }
    double largest = 0;
    for (Slot v = 0; v < circle.size(); ++v) {
      largest = std::max(largest, next[v] /= circle.counts[v].embeddedness);
    }
    if (round <= kPublishedRound || largest == 0) continue;
    for (double& score : next) score /= largest;
  }
  return scores;
}

}  // namespace kith
