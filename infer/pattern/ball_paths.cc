// No two nodes of a ball are more than four hops apart, so two unions of bit rows give every
// distance. A shortest path passes through the ego only if its ends are as far apart as their
// distances from the ego add up to. Between such ends every walk of that length is a shortest path,
// and walks are counted for 32 sources at once, with no search.
#include <algorithm>

#include "infer/pattern/ball.h"

namespace kith {
namespace {

class PathsThroughEgo {
 public:
  explicit PathsThroughEgo(const LocalGraph& ball)
      : ball_(ball),
        outer_(static_cast<Slot>(ball[0].size()) + 1),
        from_ego_(ball.size(), 0),
        walks_(ball.size()),
        longer_(ball.size()) {
    for (const Slot near : ball[0]) {
      for (const Slot far : ball[near]) ++from_ego_[far];
    }
    std::fill_n(from_ego_.begin(), outer_, 1);
  }

  // The rows say who is within so many hops. They are read only if there are outer nodes.
  double Sum(const BitMatrix& two_hops, const BitMatrix& three_hops) {
    const Range friends = {1, outer_};
    const Range outer = {outer_, ball_.size()};
    const double among_friends = Sum(friends, friends, 2, ball_.rows);
    if (outer.begin == outer.end) return among_friends;
    const double from_friends = Sum(friends, outer, 3, two_hops);
    return among_friends + from_friends + Sum(outer, outer, 4, three_hops);
  }

 private:
  struct Range {
    Slot begin, end;
  };

  // Over the pairs s < t that are not `nearer`, and so are `distance` apart.
  double Sum(Range sources, Range targets, int distance, const BitMatrix& nearer) {
    double sum = 0;
    std::vector<Slot> batch;
    std::vector<Word> wanted(BitMatrix::WordsFor(ball_.size()));  // by any of the batch
    for (Slot s = sources.begin; s < sources.end; ++s) {
      Word any = 0;
      ForEachWord(nearer, s, targets, [&](Word far, Slot first) {
        any |= far;
        wanted[first / 64] |= far;
      });
      if (any != 0) batch.push_back(s);
      if (batch.empty() || (batch.size() < Walks().size() && s + 1 < sources.end)) continue;

      CountWalks(batch, wanted, distance);
      for (std::size_t lane = 0; lane < batch.size(); ++lane) {
        double shares = 0;
        ForEachWord(nearer, batch[lane], targets, [&](Word far, Slot first) {
          ForEachBit(far, first, [&](Slot t) { shares += from_ego_[t] / walks_[t][lane]; });
        });
        sum += from_ego_[batch[lane]] * shares;
      }
      batch.clear();
      std::ranges::fill(wanted, 0);
    }
    return sum;
  }

  // Calls visit(bits, first node) with the targets after `s` that are missing from its row.
  template <class Visit>
  static void ForEachWord(const BitMatrix& nearer, Slot s, Range targets, Visit visit) {
    const Slot begin = std::max(targets.begin, s + 1);
    for (Slot first = begin / 64 * 64; first < targets.end; first += 64) {
      Word far = ~nearer.Row(s)[first / 64];
      if (first < begin) far &= ~Word{0} << (begin - first);
      if (targets.end - first < 64) far &= (Word{1} << (targets.end - first)) - 1;
      visit(far, first);
    }
  }

  // Leaves in walks_ those from each source to the `wanted` nodes. Far nodes are few and have few
  // ties, so it pays to work out backwards which nodes each step needs.
  void CountWalks(std::span<const Slot> sources, std::span<const Word> wanted, int steps) {
    if (steps == 1) {
      std::ranges::fill(walks_, Walks());
      for (std::size_t lane = 0; lane < sources.size(); ++lane) {
        for (const Slot t : ball_[sources[lane]]) walks_[t][lane] = 1;
      }
      return;
    }
    std::vector<Slot> nodes;
    for (Slot word = 0; word < wanted.size(); ++word) {
      ForEachBit(wanted[word], word * 64, [&](Slot t) { nodes.push_back(t); });
    }
    std::vector<Word> before(wanted.size());
    for (std::size_t i = 0; steps > 2 && i < nodes.size(); ++i) {  // the first step fills all
      std::transform(before.begin(), before.end(), ball_.rows.Row(nodes[i]), before.begin(),
                     std::bit_or());
    }
    CountWalks(sources, before, steps - 1);
    ExtendWalks(ball_, walks_, nodes, longer_);
    std::swap(walks_, longer_);
  }

  const LocalGraph& ball_;
  Slot outer_;                    // the first outer node
  std::vector<double> from_ego_;  // how many shortest paths lead to each node
  std::vector<Walks> walks_, longer_;
};

}  // namespace

BallPaths MeasurePaths(const LocalGraph& ball) {
  const Slot size = ball.size();
  const bool has_outer = size > ball[0].size() + 1;
  const double n = size;
  const double all = n * (n - 1);  // ordered pairs, as are these
  const auto within_one = static_cast<double>(2 * ball.ties());
  double within_two = all;
  double within_three = all;
  BitMatrix two_hops;
  BitMatrix three_hops;
  if (has_outer) {  // a node is two hops from itself
    two_hops = BitMatrix(size);
    three_hops = BitMatrix(size);
    within_two = static_cast<double>(Widen(ball, ball.rows, two_hops)) - n;
    within_three = static_cast<double>(Widen(ball, two_hops, three_hops)) - n;
  }
  const double through = PathsThroughEgo(ball).Sum(two_hops, three_hops);
  return {.betweenness = size > 2 ? through / ((n - 1) * (n - 2) / 2) : 0,
          .efficiency = (within_one + (within_two - within_one) / 2 +
                         (within_three - within_two) / 3 + (all - within_three) / 4) /
                        all};
}

}  // namespace kith
