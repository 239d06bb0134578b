// How good clusters are, and so how many there should be.
#pragma once

#include "study/pattern/clustering.h"

namespace kith {

inline constexpr std::size_t kSilhouettePoints = 2'000;
// Below this, a cluster is a region of one cloud more than a kind of its own.
inline constexpr double kFairSilhouette = 0.5;

// From -1 to 1, and 0 for one cluster. It is taken on the first kSilhouettePoints.
double Silhouette(const Points& points, const Clusters& clusters);
std::vector<double> Silhouettes(const Points& points, std::span<const Clusters> ways);
// Of the silhouettes of 1, 2 and more clusters.
std::size_t CountBySilhouette(std::span<const double> silhouettes);

// The sum of the clusters' own silhouettes, in so far as each is above kFairSilhouette. Unlike the
// silhouette, which is highest for a few broad clusters, it grows with each clear kind, so it can
// compare sets of features. Those must have been scaled to [0, 1].
double Clarity(const Points& points, const Clusters& clusters);

// A silhouette is a mean over points, so it is blind to rare kinds, and leaves them in one cluster.
// This looks at each cluster alone, and at its parts in turn, and splits those that have strong
// structure of their own. The points' features must have been scaled to [0, 1].
Clusters SplitClearParts(const Points& points, Clusters clusters, Clusterer cluster);

// The L-method (Salvador and Chan, 2004): where two lines best fit the heights of the last merges.
struct Knee {
  std::size_t clusters = 1;
  double error = 0;
};
Knee FindKnee(std::span<const double> rising_heights);

// The gap statistic (Tibshirani, Walther and Hastie, 2001): how much tighter the clusters are than
// those of points strewn evenly over the same box.
struct Gap {
  double value, error;
};
// For 1, 2 and so on up to `most` clusters.
std::vector<Gap> MeasureGaps(const Points& points, Clusterer cluster, std::size_t most);
// The least count from 2 whose gap is within an error of the next one's, or else the greatest.
std::size_t CountByGap(std::span<const Gap> gaps);

}  // namespace kith
