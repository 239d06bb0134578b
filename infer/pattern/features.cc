#include "infer/pattern/features.h"

#include <algorithm>
#include <numeric>

#include "infer/pattern/tied_friends.h"

namespace kith {
namespace {

double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
double PairsAmong(double nodes) { return nodes * (nodes - 1) / 2; }

void MeasureCircle(const State& state, ProfileId ego, EgoFeatures& features) {
  const Circle& circle = state.graph().circle(ego);
  const double friends = circle.friends();
  const auto ties = static_cast<double>(circle.ties_among_friends());
  features[kLocalEfficiency] = LocalEfficiency(circle);
  features[kLocalTransitivity] = Ratio(ties, PairsAmong(friends));
  features[kEgoDensity] = (friends + ties) / PairsAmong(friends + 1);
  features[kEgoNeighbours] = friends;

  std::vector<std::uint64_t> weights;
  for (const Friend& other : state.graph().lists()[ego])
    weights.push_back(state.Weight(ego, other.id));
  const std::uint64_t total = std::reduce(weights.begin(), weights.end());
  features[kDominantEdges] = static_cast<double>(std::ranges::count_if(
      weights, [&](std::uint64_t weight) { return weight * weights.size() > total; }));
  features[kEgoWeight] = static_cast<double>(total);
}

void MeasureBall(const LocalGraph& ball, EgoFeatures& features) {
  const double others = ball.size() - 1;
  const auto friends = static_cast<double>(ball[0].size());
  const double outer = others - friends;
  features[kDegreeCentrality] = friends / others;
  features[kCloseness] = others / (friends + 2 * outer);
  features[kNodalEfficiency] = (friends + outer / 2) / others;
  features[kEigenvector] = EigenvectorCentrality(ball);

  const BallPaths paths = MeasurePaths(ball);
  features[kBetweenness] = paths.betweenness;
  features[kGlobalEfficiency] = paths.efficiency;

  double wedges = 0;
  for (Slot node = 0; node < ball.size(); ++node)
    wedges += PairsAmong(static_cast<double>(ball[node].size()));
  features[kGlobalTransitivity] = Ratio(3 * static_cast<double>(CountTriangles(ball)), wedges);
}

}  // namespace

EgoFeatures EgoMeasurer::operator()(ProfileId ego) const {
  EgoFeatures features{};
  if (state_.graph().lists().degree(ego) == 0) return features;
  MeasureCircle(state_, ego, features);
  if (balls_) MeasureBall(balls_->Around(ego), features);
  return features;
}

}  // namespace kith
