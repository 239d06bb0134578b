// Highway compiles this file once for each instruction set, and picks one at run time.
#include "state/local_graph.h"

#include <algorithm>

#include "state/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "state/local_graph.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kith::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<Word, BitMatrix::kPaddingWords + 1>;

// How many of the first `bits` bits are set in both rows.
HWY_INLINE std::uint64_t CountCommon(const Word* a, const Word* b, Slot bits) {
  const Words d;
  const std::size_t whole = bits / 64;
  std::uint64_t count = 0;
  std::size_t word = 0;
  if (whole >= hn::Lanes(d)) {
    auto sums = hn::Zero(d);
    for (; word + hn::Lanes(d) <= whole; word += hn::Lanes(d)) {
      sums += hn::PopulationCount(hn::LoadU(d, a + word) & hn::LoadU(d, b + word));
    }
    count = hn::GetLane(hn::SumOfLanes(d, sums));
  }
  for (; word < whole; ++word) count += hwy::PopCount(a[word] & b[word]);
  return count + hwy::PopCount(a[whole] & b[whole] & ((Word{1} << bits % 64) - 1));
}

std::uint64_t Widen(const LocalGraph& graph, const BitMatrix& near, BitMatrix& wider) {
  constexpr std::size_t kRowsPerCheck = 8;
  const Words d;
  const std::size_t words = BitMatrix::WordsFor(graph.size());
  std::vector<Word> full(words + BitMatrix::kPaddingWords);
  for (Slot s = 0; s < graph.size(); ++s) full[s / 64] |= Word{1} << (s % 64);

  std::uint64_t bits = 0;
  for (Slot s = 0; s < graph.size(); ++s) {
    for (std::size_t word = 0; word < words; word += hn::Lanes(d)) {
      const auto all = hn::LoadU(d, &full[word]);
      auto united = hn::LoadU(d, near.Row(s) + word);
      for (auto rest = graph[s]; !rest.empty() && !hn::AllTrue(d, (united & all) == all);) {
        const auto part = rest.first(std::min(rest.size(), kRowsPerCheck));
        for (const Slot t : part) united |= hn::LoadU(d, near.Row(t) + word);
        rest = rest.subspan(part.size());
      }
      hn::StoreU(united & all, d, wider.Row(s) + word);  // any overrun is on rows yet to be written
    }
    bits += CountCommon(wider.Row(s), wider.Row(s), graph.size());
  }
  return bits;
}

void ExtendWalks(const LocalGraph& graph, std::span<const Walks> walks, std::span<const Slot> nodes,
                 std::span<Walks> longer) {
  const hn::CappedTag<std::uint32_t, 16> d;
  const std::size_t lanes = hn::Lanes(d);
  for (const Slot s : nodes) {
    for (std::size_t lane = 0; lane < Walks().size(); lane += 2 * lanes) {
      auto low = hn::Zero(d);
      auto high = hn::Zero(d);
      for (const Slot t : graph[s]) {
        low += hn::Load(d, &walks[t][lane]);
        high += hn::Load(d, &walks[t][lane + lanes]);
      }
      hn::Store(low, d, &longer[s][lane]);
      hn::Store(high, d, &longer[s][lane + lanes]);
    }
  }
}

// Each is met once, from its highest two corners.
std::uint64_t CountTriangles(const LocalGraph& graph) {
  const BitMatrix& rows = graph.rows;
  std::uint64_t triangles = 0;
  for (Slot s = 0; s < graph.size(); ++s) {
    for (Slot word = 0; word <= s / 64; ++word) {
      const Word below = word < s / 64 ? ~Word{0} : (Word{1} << s % 64) - 1;
      for (Word tied = rows.Row(s)[word] & below; tied != 0; tied &= tied - 1) {
        const Slot t = word * 64 + std::countr_zero(tied);
        triangles += CountCommon(rows.Row(s), rows.Row(t), t);
      }
    }
  }
  return triangles;
}

// The cliques whose highest corners are s, and then t.
HWY_INLINE std::uint64_t CountCliques(const BitMatrix& rows, Slot s, Slot t, Word* common) {
  std::uint64_t cliques = 0;
  for (Slot word = 0; word <= t / 64; ++word) {
    common[word] = rows.Row(s)[word] & rows.Row(t)[word];
    if (word == t / 64) common[word] &= (Word{1} << t % 64) - 1;
    for (Word thirds = common[word]; thirds != 0; thirds &= thirds - 1) {
      const Slot third = word * 64 + std::countr_zero(thirds);
      cliques += CountCommon(common, rows.Row(third), third);
    }
  }
  return cliques;
}

DenseSubgraphs CountDenseSubgraphs(const LocalGraph& graph) {
  DenseSubgraphs counts;
  std::vector<Word> scratch(BitMatrix::WordsFor(graph.size()) + 1);
  for (Slot s = 0; s < graph.size(); ++s) {
    for (const Slot t : graph[s]) {
      if (t > s) continue;
      const std::uint64_t common = CountCommon(graph.rows.Row(s), graph.rows.Row(t), graph.size());
      if (common == 0) continue;
      counts.triangles += common;
      counts.paws += common * (graph[s].size() + graph[t].size() - 4);
      counts.diamonds += common * (common - 1) / 2;
      if (common > 1) counts.cliques += CountCliques(graph.rows, s, t, scratch.data());
    }
  }
  counts.triangles /= 3;  // each was met from its three sides,
  counts.paws /= 2;       // and so each of its corners twice
  return counts;
}

}  // namespace kith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kith {

HWY_EXPORT(Widen);
HWY_EXPORT(ExtendWalks);
HWY_EXPORT(CountTriangles);
HWY_EXPORT(CountDenseSubgraphs);

LocalGraph LocalGraph::FromRows(BitMatrix rows) {
  LocalGraph graph;
  graph.starts.reserve(rows.size() + 1);
  for (Slot s = 0; s < rows.size(); ++s) {
    rows.ForEachTied(s, [&](Slot t) { graph.neighbours.push_back(static_cast<Node>(t)); });
    graph.starts.push_back(graph.neighbours.size());
  }
  graph.rows = std::move(rows);
  return graph;
}

std::uint64_t Widen(const LocalGraph& graph, const BitMatrix& near, BitMatrix& wider) {
  return HWY_DYNAMIC_DISPATCH(Widen)(graph, near, wider);
}

void ExtendWalks(const LocalGraph& graph, std::span<const Walks> walks, std::span<const Slot> nodes,
                 std::span<Walks> longer) {
  HWY_DYNAMIC_DISPATCH(ExtendWalks)(graph, walks, nodes, longer);
}

std::uint64_t CountTriangles(const LocalGraph& graph) {
  return HWY_DYNAMIC_DISPATCH(CountTriangles)(graph);
}

DenseSubgraphs CountDenseSubgraphs(const LocalGraph& graph) {
  return HWY_DYNAMIC_DISPATCH(CountDenseSubgraphs)(graph);
}

}  // namespace kith
#endif
