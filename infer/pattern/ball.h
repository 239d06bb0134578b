// An ego's ball: the graph induced on the profiles within two hops of it. Node 0 is the ego, then
// come its friends, and then the outer nodes.
#pragma once

#include <vector>

#include "state/local_graph.h"
#include "state/state.h"

namespace kith {

// A larger ball keeps the ego, all its friends, and the outer nodes with most ties to those.
inline constexpr Slot kMaxBall = 2'000;

// A copy of the graph, numbered in the order of the ids. A ball cut from it does not depend on
// history, and so neither do the last bits of what is computed on one.
class Balls {
 public:
  explicit Balls(const State& state);

  // The ego must have from 1 to 65,534 friends. Safe to call from many threads.
  LocalGraph Around(ProfileId ego) const;

 private:
  using Rank = std::uint32_t;

  std::span<const Rank> FriendsOf(Rank rank) const {
    return std::span(friends_).subspan(starts_[rank], starts_[rank + 1] - starts_[rank]);
  }
  std::vector<Rank> Members(Rank ego) const;

  std::vector<Rank> ranks_;  // by profile
  std::vector<std::size_t> starts_ = {0};
  std::vector<Rank> friends_;
};

struct BallPaths {
  // The share of shortest paths that pass through the ego, as a mean over pairs of others.
  double betweenness;
  // The mean over all pairs of one over their distance.
  double efficiency;
};
BallPaths MeasurePaths(const LocalGraph& ball);

// The ego's entry in the positive unit vector of the largest eigenvalue.
double EigenvectorCentrality(const LocalGraph& ball);

}  // namespace kith
