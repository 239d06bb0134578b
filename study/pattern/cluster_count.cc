#include "study/pattern/cluster_count.h"

#include <limits>
#include <map>
#include <numeric>

#include "base/parallel.h"
#include "study/dice.h"

namespace kith {
namespace {

constexpr std::size_t kMostForKnee = 50;
constexpr std::size_t kReferences = 100;
constexpr double kLeastScatter = 1e-12;

// An even spread along a line, cut in two, scores 0.63.
constexpr double kStrongSilhouette = 0.7;
// Small whole numbers, such as 3 and 4 friends, make perfect clusters that differ in little.
// So parts must lie this far apart, and no cluster counts as tighter than the blur.
constexpr double kLeastSeparation = 0.2;
constexpr double kBlur = 0.03;
constexpr std::ptrdiff_t kFewestInPart = 5;
constexpr std::size_t kMostParts = 4;
constexpr std::size_t kMostAfterSplits = 24;

bool AreLargeAndApart(const Points& points, const Clusters& parts) {
  const Points means = MeansOf(points, parts);
  for (std::size_t a = 0; a < means.size(); ++a) {
    if (std::ranges::count(parts, a) < kFewestInPart) return false;
    for (std::size_t b = 0; b < a; ++b) {
      if (Distance(means[a], means[b]) < kLeastSeparation) return false;
    }
  }
  return true;
}

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The root mean square error of the best line through evenly spaced values.
double LineError(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  const double mean = Mean(values);
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (double x = -(n - 1) / 2; const double value : values) {
    xx += x * x;
    xy += x * (value - mean);
    yy += (value - mean) * (value - mean);
    ++x;
  }
  return std::sqrt(std::max(0.0, yy - xy * xy / xx) / n);
}

std::vector<double> LogScatters(const Points& points, Clusterer cluster, std::size_t most) {
  std::vector<double> logs;
  for (const Clusters& clusters : cluster(points, most)) {
    logs.push_back(std::log(std::max(Scatter(points, clusters), kLeastScatter)));
  }
  return logs;
}

Points Strewn(const Bounds& box, std::size_t count, Dice dice) {
  Points points(count, box.min.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
      points[i][axis] = std::lerp(box.min[axis], box.max[axis], dice.Uniform());
    }
  }
  return points;
}

// `blur` is added to each point's distance from its own cluster.
std::vector<double> PointSilhouettes(const Points& points, const Clusters& clusters, double blur) {
  std::vector<double> sizes(std::ranges::max(clusters) + 1);
  for (std::size_t i = 0; i < points.size(); ++i) ++sizes[clusters[i]];
  std::vector<double> scores(points.size());
  ParallelFor(points.size(), 64, [&](std::size_t i) {
    const std::size_t own = clusters[i];
    if (sizes[own] == 1 || sizes[own] == static_cast<double>(points.size())) return;
    std::vector<double> sums(sizes.size());
    for (std::size_t j = 0; j < points.size(); ++j)
      sums[clusters[j]] += Distance(points[i], points[j]);
    const double within = sums[own] / (sizes[own] - 1) + blur;
    double beyond = std::numeric_limits<double>::infinity();
    for (std::size_t other = 0; other < sizes.size(); ++other) {
      if (other != own && sizes[other] > 0) beyond = std::min(beyond, sums[other] / sizes[other]);
    }
    if (beyond != within) scores[i] = (beyond - within) / std::max(within, beyond);
  });
  return scores;
}

// The best way to split one cluster's members, or none.
Clusters ClearParts(const Points& members, Clusterer cluster) {
  Clusters best;
  double to_beat = kStrongSilhouette;
  for (Clusters& parts : cluster(members, kMostParts)) {
    if (!AreLargeAndApart(members, parts)) continue;
    if (const double silhouette = Silhouette(members, parts); silhouette > to_beat) {
      to_beat = silhouette;
      best = std::move(parts);
    }
  }
  return best;
}

}  // namespace

double Silhouette(const Points& points, const Clusters& clusters) {
  return Mean(PointSilhouettes(points.First(kSilhouettePoints), clusters, 0));
}

double Clarity(const Points& points, const Clusters& clusters) {
  const std::vector<double> scores =
      PointSilhouettes(points.First(kSilhouettePoints), clusters, kBlur);
  std::map<std::size_t, std::vector<double>> by_cluster;
  for (std::size_t i = 0; i < scores.size(); ++i) by_cluster[clusters[i]].push_back(scores[i]);
  double clarity = 0;
  for (const auto& entry : by_cluster)
    clarity += std::max(0.0, Mean(entry.second) - kFairSilhouette);
  return clarity;
}

std::vector<double> Silhouettes(const Points& points, std::span<const Clusters> ways) {
  std::vector<double> silhouettes;
  for (const Clusters& clusters : ways) silhouettes.push_back(Silhouette(points, clusters));
  return silhouettes;
}

std::size_t CountBySilhouette(std::span<const double> silhouettes) {
  return std::ranges::max_element(silhouettes) - silhouettes.begin() + 1;
}

Clusters SplitClearParts(const Points& points, Clusters clusters, Clusterer cluster) {
  std::size_t count = std::ranges::max(clusters) + 1;
  for (std::size_t number = 0; number < count && count < kMostAfterSplits;) {
    Points members(0, points.dimensions());
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (clusters[i] == number) members.Add(points[i]);
    }
    const Clusters parts = ClearParts(members, cluster);
    if (parts.empty()) {
      ++number;
      continue;
    }
    for (std::size_t member = 0; std::size_t& own : clusters) {
      if (own != number) continue;
      if (const std::size_t part = parts[member++]; part > 0) own = count + part - 1;
    }
    count += std::ranges::max(parts);
  }
  return clusters;
}

Knee FindKnee(std::span<const double> rising_heights) {
  // From the merge of 2 clusters into 1 backwards.
  std::vector<double> heights(rising_heights.rbegin(), rising_heights.rend());
  heights.resize(std::min(heights.size(), kMostForKnee - 1));
  Knee best;
  for (std::size_t left = 2; left + 2 <= heights.size(); ++left) {
    const double share = static_cast<double>(left) / static_cast<double>(heights.size());
    const double error = share * LineError(std::span(heights).first(left)) +
                         (1 - share) * LineError(std::span(heights).subspan(left));
    if (best.clusters == 1 || error < best.error) best = {left + 1, error};
  }
  return best;
}

std::vector<Gap> MeasureGaps(const Points& points, Clusterer cluster, std::size_t most) {
  const Bounds box(points);
  std::vector<std::vector<double>> references(kReferences);
  ParallelFor(kReferences, 1, [&](std::size_t i) {
    references[i] = LogScatters(Strewn(box, points.size(), Dice(i)), cluster, most);
  });
  std::vector<Gap> gaps;
  for (const double own : LogScatters(points, cluster, most)) {
    std::vector<double> logs;
    for (const std::vector<double>& reference : references) logs.push_back(reference[gaps.size()]);
    const double mean = Mean(logs);
    for (double& log : logs) log = (log - mean) * (log - mean);
    gaps.push_back({mean - own, std::sqrt(Mean(logs) * (1 + 1.0 / kReferences))});
  }
  return gaps;
}

std::size_t CountByGap(std::span<const Gap> gaps) {
  for (std::size_t k = 2; k < gaps.size(); ++k) {
    if (gaps[k - 1].value >= gaps[k].value - gaps[k].error) return k;
  }
  return gaps.size();
}

}  // namespace kith
