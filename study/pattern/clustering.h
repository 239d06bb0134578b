// Three ways to cluster points. Each needs at least one, and gives the same answer every time.
#pragma once

#include "study/pattern/points.h"

namespace kith {

// Each point's cluster. The numbers in use start at 0 and have no gap.
using Clusters = std::vector<std::size_t>;

Points MeansOf(const Points& points, const Clusters& clusters);
Clusters NearestOf(const Points& points, const Points& centres);
// The sum of the squared distances from the points to the means of their clusters.
double Scatter(const Points& points, const Clusters& clusters);

// The best of ten k-means++ starts. With fewer than `k` distinct points, each is a cluster.
Clusters KMeans(const Points& points, std::size_t k);

// Ward's hierarchy, in quadratic time and linear memory.
class WardTree {
 public:
  explicit WardTree(const Points& points);

  // Of each merge, the lowest first.
  std::vector<double> Heights() const;
  // Identical points stay together, so there may be fewer than `k`.
  Clusters Cut(std::size_t k) const;

 private:
  struct Merge {
    double height;
    std::size_t a, b;  // a point of each side
  };

  std::vector<Merge> merges_;
};

// These return the points' clusterings into 1, 2 and so on up to `most`.
using Clusterer = std::vector<Clusters> (*)(const Points& points, std::size_t most);
std::vector<Clusters> ByKMeans(const Points& points, std::size_t most);
std::vector<Clusters> ByWard(const Points& points, std::size_t most);

// The exemplars that affinity propagation picks, or the mean if it picks none. Takes quadratic time
// and memory.
Points AffinityExemplars(const Points& points);

}  // namespace kith
