// Muhammad and Van Laerhoven's (2015) thirteen features of an ego. Six need only its circle. The
// rest are taken on its ball, since on the circle alone several would always be 1.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "infer/pattern/ball.h"

namespace kith {

// In the published order. Users number them from 1.
enum EgoFeature : std::uint8_t {
  kDegreeCentrality,
  kBetweenness,
  kCloseness,
  kEigenvector,
  kGlobalEfficiency,
  kLocalEfficiency,
  kNodalEfficiency,
  kGlobalTransitivity,
  kLocalTransitivity,
  kEgoDensity,
  kEgoNeighbours,
  kDominantEdges,
  kEgoWeight,
};

inline constexpr std::array<std::string_view, 13> kEgoFeatureNames = {
    "degree_centrality",  "betweenness",      "closeness",        "eigenvector",
    "global_efficiency",  "local_efficiency", "nodal_efficiency", "global_transitivity",
    "local_transitivity", "ego_density",      "ego_neighbours",   "dominant_edges",
    "ego_weight"};

using EgoFeatures = std::array<double, kEgoFeatureNames.size()>;

constexpr bool IsOneHop(EgoFeature feature) {
  return feature == kLocalEfficiency || feature >= kLocalTransitivity;
}

// Good until the state's next step. Safe to call from many threads.
class EgoMeasurer {
 public:
  // Without `two_hops` it costs nothing to make, and leaves the features of the ball at 0.
  EgoMeasurer(const State& state, bool two_hops) : state_(state) {
    if (two_hops) balls_.emplace(state);
  }

  // The ego must be tracked, and not too large.
  EgoFeatures operator()(ProfileId ego) const;

 private:
  const State& state_;
  std::optional<Balls> balls_;
};

}  // namespace kith
