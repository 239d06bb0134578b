#include "infer/pattern/subgraphs.h"

#include "infer/pattern/tied_friends.h"

namespace kith {
namespace {

// Sums below may wrap around on the way. Their results fit, so they are still exact.
using Total = std::uint64_t;

// Exact for n up to 65,536 and k up to 4.
Total Choose(Total n, Total k) {
  Total ways = 1;
  for (Total i = 0; i < k; ++i) ways = ways * (n - i) / (i + 1);
  return ways;
}

// Whether or not they are induced. Each is met once, from its first node, which has the highest
// degree: so no hub's list is walked on behalf of a small node (Chiba and Nishizeki, 1985).
Total CountCycles(const LocalGraph& graph) {
  std::vector<std::uint32_t> wedges(graph.size());  // from `first` to each later node
  // Lists are in rising order, so this many of a node's neighbours are behind us.
  std::vector<std::uint32_t> passed(graph.size());
  Total cycles = 0;
  for (Slot first = 0; first < graph.size(); ++first) {
    std::fill(wedges.begin() + first, wedges.end(), 0);
    for (const Slot middle : graph[first].subspan(passed[first])) {
      for (const Slot opposite : graph[middle].subspan(++passed[middle])) {
        cycles += wedges[opposite]++;
      }
    }
  }
  return cycles;
}

}  // namespace

SubgraphCounts CountSubgraphs(const Circle& circle) {
  const LocalGraph graph = TiedFriends(circle);
  const Total n = circle.friends();
  const Total m = graph.ties();
  Total wedges = 0;
  Total stars = 0;
  Total walks = 0;  // of three ties, which may close a triangle
  for (Slot s = 0; s < graph.size(); ++s) {
    const Total degree = graph[s].size();
    wedges += Choose(degree, 2);
    stars += Choose(degree, 3);
    for (const Slot t : graph[s]) walks += t < s ? (degree - 1) * (graph[t].size() - 1) : 0;
  }
  const auto [triangles, paws, diamonds, clique] = CountDenseSubgraphs(graph);

  // Each line takes from a count of subgraphs those that lie within a denser class.
  const Total wedge3 = wedges - 3 * triangles;
  const Total edge3 = m * (n - 2) - 2 * wedge3 - 3 * triangles;
  const Total empty3 = Choose(n, 3) - edge3 - wedge3 - triangles;

  const Total diamond = diamonds - 6 * clique;
  const Total paw = paws - 4 * diamond - 12 * clique;
  const Total cycle = CountCycles(graph) - diamond - 3 * clique;
  const Total path = walks - 3 * triangles - 4 * cycle - 2 * paw - 6 * diamond - 12 * clique;
  const Total star = stars - paw - 2 * diamond - 4 * clique;
  const Total triangle = triangles * (n - 3) - paw - 2 * diamond - 4 * clique;
  const Total wedge = wedges * (n - 3) - 3 * triangle - 3 * star - 2 * path - 4 * cycle - 5 * paw -
                      8 * diamond - 12 * clique;
  const Total matching = Choose(m, 2) - wedges - path - 2 * cycle - paw - 2 * diamond - 3 * clique;
  const Total edge = m * Choose(n - 2, 2) - 2 * (matching + wedge) - 3 * (triangle + star + path) -
                     4 * (cycle + paw) - 5 * diamond - 6 * clique;
  const Total empty = Choose(n, 4) - edge - matching - wedge - triangle - star - path - cycle -
                      paw - diamond - clique;
  return {empty3,   edge3, wedge3, triangles, empty, edge,    matching, wedge,
          triangle, star,  path,   cycle,     paw,   diamond, clique};
}

SubgraphFrequencies FrequenciesOf(const SubgraphCounts& counts) {
  std::array<Total, 5> subsets{};  // by their number of nodes
  for (std::size_t i = 0; i < counts.size(); ++i) subsets[kSubgraphClasses[i].nodes] += counts[i];
  SubgraphFrequencies frequencies{};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    frequencies[i] =
        static_cast<double>(counts[i]) / static_cast<double>(subsets[kSubgraphClasses[i].nodes]);
  }
  return frequencies;
}

}  // namespace kith
