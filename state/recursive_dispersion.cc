#include "state/recursive_dispersion.h"

namespace kith {
namespace {

constexpr int kRounds = 3;

// The part of a circle that has ties, renumbered in a given order.
struct Core {
  Core(const Circle& circle, std::span<const Slot> order) {
    std::vector<Slot> renumbered(order.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (circle.counts()[order[place]].embeddedness == 0) continue;
      renumbered[order[place]] = static_cast<Slot>(places.size());
      places.push_back(place);
    }
    rows = BitMatrix(static_cast<Slot>(places.size()));
    for (Slot s = 0; s < rows.size(); ++s) {
      Word* const row = rows.Row(s);
      circle.rows().ForEachTied(order[places[s]], [&](Slot old) {
        row[renumbered[old] / 64] |= Word{1} << (renumbered[old] % 64);
      });
    }
  }

  std::vector<std::size_t> places;  // in the order
  BitMatrix rows;
};

}  // namespace

std::vector<double> RecursiveDispersion(const Circle& circle, std::span<const Slot> order) {
  thread_local std::vector<Bridges> bridges;
  const Core core(circle, order);
  const Slot size = core.rows.size();
  ListBridges(core.rows, bridges);
  const auto counts = [&](Slot v) { return circle.counts()[order[core.places[v]]]; };

  std::vector<double> x(size);
  std::vector<double> next(size);
  for (Slot v = 0; v < size; ++v) x[v] = 1 + 2.0 * counts(v).dispersion / counts(v).embeddedness;
  for (int round = 2; round <= kRounds; ++round) {
    for (Slot v = 0; v < size; ++v) {
      double squares = 0;
      core.rows.ForEachTied(v, [&](Slot w) { squares += x[w] * x[w]; });
      next[v] = squares;
    }
    for (const Bridges& group : bridges) {
      double others = 0;
      ForEachBit(group.others, 64 * group.word, [&](Slot t) { others += x[t]; });
      next[group.via] += 2 * x[group.end] * others;
    }
    for (Slot v = 0; v < size; ++v) x[v] = next[v] / counts(v).embeddedness;
  }

  std::vector<double> scores(order.size());
  for (Slot v = 0; v < size; ++v) scores[core.places[v]] = x[v];
  return scores;
}

}  // namespace kith
