#include <limits>
#include <numeric>
#include <utility>

#include "base/parallel.h"
#include "study/dice.h"
#include "study/pattern/clustering.h"

namespace kith {
namespace {

constexpr int kStarts = 10;
constexpr int kMaxRounds = 300;

// Each next centre is a point drawn in proportion to its squared distance from those so far.
Points SpreadCentres(const Points& points, std::size_t k, Dice& dice) {
  Points centres(0, points.dimensions());
  centres.Add(points[dice.Below(points.size())]);
  std::vector<double> squared(points.size(), std::numeric_limits<double>::infinity());
  std::vector<double> running(points.size());
  while (centres.size() < k) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      squared[i] = std::min(squared[i], SquaredDistance(points[i], centres[centres.size() - 1]));
    }
    std::partial_sum(squared.begin(), squared.end(), running.begin());
    const auto drawn = std::ranges::upper_bound(running, dice.Uniform() * running.back());
    if (drawn == running.end()) break;  // every point is a centre
    centres.Add(points[drawn - running.begin()]);
  }
  return centres;
}

// An empty cluster takes the point that is farthest from its centre, and is not alone there.
void FillEmpty(const Points& points, const Points& centres, Clusters& clusters) {
  std::vector<std::size_t> sizes(centres.size());
  for (const std::size_t cluster : clusters) ++sizes[cluster];
  for (std::size_t empty = 0; empty < sizes.size(); ++empty) {
    if (sizes[empty] > 0) continue;
    std::vector<double> squared(points.size(), -1);
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (sizes[clusters[i]] > 1) squared[i] = SquaredDistance(points[i], centres[clusters[i]]);
    }
    --sizes[std::exchange(clusters[std::ranges::max_element(squared) - squared.begin()], empty)];
    ++sizes[empty];
  }
}

Clusters Settle(const Points& points, Points centres) {
  Clusters clusters;
  for (int round = 0; round < kMaxRounds; ++round) {
    Clusters next = NearestOf(points, centres);
    FillEmpty(points, centres, next);
    if (next == clusters) break;
    clusters = std::move(next);
    centres = MeansOf(points, clusters);
  }
  return clusters;
}

}  // namespace

Points MeansOf(const Points& points, const Clusters& clusters) {
  Points means(std::ranges::max(clusters) + 1, points.dimensions());
  std::vector<double> sizes(means.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    ++sizes[clusters[i]];
    for (std::size_t axis = 0; double& sum : means[clusters[i]]) sum += points[i][axis++];
  }
  for (std::size_t cluster = 0; cluster < means.size(); ++cluster) {
    for (double& sum : means[cluster]) sum /= sizes[cluster];
  }
  return means;
}

Clusters NearestOf(const Points& points, const Points& centres) {
  Clusters clusters(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) clusters[i] = centres.Nearest(points[i]);
  return clusters;
}

double Scatter(const Points& points, const Clusters& clusters) {
  const Points means = MeansOf(points, clusters);
  double sum = 0;
  for (std::size_t i = 0; i < points.size(); ++i)
    sum += SquaredDistance(points[i], means[clusters[i]]);
  return sum;
}

Clusters KMeans(const Points& points, std::size_t k) {
  Dice dice(k);
  Clusters best;
  double least = std::numeric_limits<double>::infinity();
  for (int start = 0; start < kStarts; ++start) {
    Clusters clusters = Settle(points, SpreadCentres(points, k, dice));
    if (const double scatter = Scatter(points, clusters); scatter < least) {
      least = scatter;
      best = std::move(clusters);
    }
  }
  return best;
}

std::vector<Clusters> ByKMeans(const Points& points, std::size_t most) {
  std::vector<Clusters> ways(most);
  ParallelFor(most, 1, [&](std::size_t i) { ways[i] = KMeans(points, i + 1); });
  return ways;
}

}  // namespace kith
