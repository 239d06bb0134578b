#include "infer/pattern/tied_friends.h"

#include <algorithm>
#include <numeric>

#include "state/ordered_circle.h"

namespace kith {
namespace {

// How many ordered pairs lie at each distance. One search carries 64 sources, a bit each, and
// visits only the nodes that one of them has just reached, so a long chain costs no more than in
// 64 plain searches.
std::vector<std::uint64_t> CountDistances(const LocalGraph& graph) {
  std::vector<std::uint64_t> pairs;
  std::vector<Word> seen(graph.size());
  std::vector<Word> arriving(graph.size());
  std::vector<Slot> reached(graph.size() + 1);
  std::vector<std::pair<Slot, Word>> front;
  for (Slot first = 0; first < graph.size(); first += 64) {
    std::ranges::fill(seen, 0);
    for (Slot s = first; s < std::min(first + 64, graph.size()); ++s) {
      front.emplace_back(s, seen[s] = Word{1} << (s - first));
    }
    for (std::size_t distance = 1; !front.empty(); ++distance) {
      std::size_t count = 0;
      for (const auto& [s, sources] : front) {
        for (const Slot t : graph[s]) {
          reached[count] = t;  // overwritten unless it counts: no branch to mispredict
          count += arriving[t] == 0 ? 1 : 0;
          arriving[t] |= sources;
        }
      }
      front.clear();
      if (pairs.size() <= distance) pairs.resize(distance + 1);
      for (const Slot t : std::span(reached).first(count)) {
        const Word sources = std::exchange(arriving[t], 0) & ~seen[t];
        if (sources == 0) continue;
        seen[t] |= sources;
        pairs[distance] += std::popcount(sources);
        front.emplace_back(t, sources);
      }
    }
  }
  return pairs;
}

}  // namespace

LocalGraph TiedFriends(const Circle& circle) {
  std::vector<Slot> order(circle.friends());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](Slot s) { return circle.counts()[s].embeddedness; });
  return LocalGraph::FromRows(OrderedCircle(circle, order).rows);
}

std::uint32_t CountGroups(const Circle& circle) {
  const BitMatrix& rows = circle.rows();
  const std::size_t words = BitMatrix::WordsFor(rows.size());
  thread_local std::vector<Word> scratch;
  scratch.assign(2 * words, 0);
  Word* const seen = scratch.data();
  Word* const visited = seen + words;
  std::uint32_t groups = 0;
  for (Slot first = 0, left = circle.friends() - circle.isolated_friends(); left > 0; ++first) {
    const Word bit = Word{1} << first % 64;
    if (circle.counts()[first].embeddedness == 0 || (seen[first / 64] & bit) != 0) continue;
    ++groups;
    seen[first / 64] |= bit;
    for (Slot before = 0; std::exchange(before, left) != left;) {  // until a sweep finds nobody
      for (Slot word = first / 64; word < words; ++word) {
        const Word fresh = seen[word] & ~visited[word];
        visited[word] |= fresh;
        ForEachBit(fresh, word * 64, [&](Slot s) {
          std::transform(seen, seen + words, rows.Row(s), seen, std::bit_or());
          --left;
        });
      }
    }
  }
  return groups;
}

double LocalEfficiency(const Circle& circle) {
  if (circle.ties_among_friends() == 0) return 0;
  const std::vector<std::uint64_t> pairs = CountDistances(TiedFriends(circle));
  double sum = 0;
  for (std::size_t distance = 1; distance < pairs.size(); ++distance) {
    sum += static_cast<double>(pairs[distance]) / static_cast<double>(distance);
  }
  const double friends = circle.friends();
  return sum / (friends * (friends - 1));
}

}  // namespace kith
