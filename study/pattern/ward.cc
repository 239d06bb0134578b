// Follows a chain of nearest neighbours until two clusters are each other's, and merges those.
// Ward's distance never shrinks by a merge, so the rest of the chain stays valid.
#include <limits>
#include <numeric>
#include <utility>

#include "study/pattern/clustering.h"

namespace kith {

WardTree::WardTree(const Points& points) {
  // A cluster goes by the number of one of its points.
  Points means = points;
  std::vector<double> sizes(points.size(), 1);
  std::vector<std::size_t> open(points.size());
  std::iota(open.begin(), open.end(), 0);
  const auto squared_height = [&](std::size_t a, std::size_t b) {
    return 2 * sizes[a] * sizes[b] / (sizes[a] + sizes[b]) * SquaredDistance(means[a], means[b]);
  };

  std::vector<std::size_t> chain;
  while (open.size() > 1) {
    if (chain.empty()) chain.push_back(open.front());
    const std::size_t tip = chain.back();
    const std::size_t previous = chain.size() > 1 ? chain[chain.size() - 2] : tip;
    std::size_t nearest = previous;  // which wins a draw, so that the chain ends
    double least =
        previous == tip ? std::numeric_limits<double>::infinity() : squared_height(tip, previous);
    for (const std::size_t other : open) {
      if (const double squared = squared_height(tip, other); squared < least && other != tip) {
        least = squared;
        nearest = other;
      }
    }
    if (nearest != previous) {
      chain.push_back(nearest);
      continue;
    }
    chain.resize(chain.size() - 2);
    merges_.push_back({std::sqrt(least), previous, tip});
    sizes[previous] += sizes[tip];
    for (std::size_t axis = 0; double& mean : means[previous]) {
      mean += (means[tip][axis++] - mean) * sizes[tip] / sizes[previous];
    }
    std::erase(open, tip);
  }
  std::ranges::stable_sort(merges_, {}, &Merge::height);
}

std::vector<double> WardTree::Heights() const {
  std::vector<double> heights;
  for (const Merge& merge : merges_) heights.push_back(merge.height);
  return heights;
}

Clusters WardTree::Cut(std::size_t k) const {
  const std::size_t size = merges_.size() + 1;
  // Each point is the second side of one merge at most, so these links make trees.
  std::vector<std::size_t> parents(size);
  std::iota(parents.begin(), parents.end(), 0);
  for (std::size_t i = 0; i < merges_.size() && (size - i > k || merges_[i].height == 0); ++i) {
    parents[merges_[i].b] = merges_[i].a;
  }
  Clusters clusters(size);
  for (std::size_t i = 0, roots = 0; i < size; ++i) {
    if (parents[i] == i) clusters[i] = roots++;
  }
  for (std::size_t i = 0; i < size; ++i) {
    std::size_t root = i;
    while (parents[root] != root) root = std::exchange(parents[root], parents[parents[root]]);
    clusters[i] = clusters[root];
  }
  return clusters;
}

std::vector<Clusters> ByWard(const Points& points, std::size_t most) {
  const WardTree tree(points);
  std::vector<Clusters> ways;
  while (ways.size() < most) ways.push_back(tree.Cut(ways.size() + 1));
  return ways;
}

}  // namespace kith
