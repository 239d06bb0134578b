#include "study/pattern/reduction.h"

#include <optional>

#include <Eigen/Eigenvalues>

#include "infer/pattern/model.h"

namespace kith {
namespace {

constexpr double kVarianceKept = 0.95;
constexpr std::size_t kFirstNeighbours = 3;

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMajorMatrix> AsMatrix(const Points& points) {
  return {points.data(), static_cast<Eigen::Index>(points.size()),
          static_cast<Eigen::Index>(points.dimensions())};
}

Eigen::MatrixXd Covariance(const Points& points) {
  // From the first point at first, so that a constant axis has a variance of exactly 0.
  Eigen::MatrixXd centred = AsMatrix(points).rowwise() - AsMatrix(points).row(0);
  centred.rowwise() -= Eigen::RowVectorXd(centred.colwise().mean());
  return centred.transpose().lazyProduct(centred) / static_cast<double>(points.size());
}

struct Components {
  explicit Components(const Points& points) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Covariance(points));
    shares = solver.eigenvalues().reverse().cwiseMax(0);
    if (shares.sum() > 0) shares /= shares.sum();
    vectors = solver.eigenvectors().rowwise().reverse();
  }

  Eigen::VectorXd shares;  // of the variance, the largest first
  Eigen::MatrixXd vectors;
};

double Bits(double probability) {
  return probability > 0 ? -probability * std::log2(probability) : 0;
}

}  // namespace

Points ScaledTo(const Bounds& bounds, Points points) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t axis = 0; axis < points.dimensions(); ++axis) {
      points[i][axis] = Scaled(points[i][axis], bounds.min[axis], bounds.max[axis]);
    }
  }
  return points;
}

double Dissimilarity(const Points& points, std::size_t a, std::size_t b) {
  const Eigen::MatrixXd c = Covariance(points.OnAxes(std::array{a, b}));
  const double smaller = (c.trace() - std::hypot(c(0, 0) - c(1, 1), 2 * c(0, 1))) / 2;
  return std::round(smaller * 1e12) / 1e12;  // so that rounding noise breaks no tie
}

std::vector<std::size_t> SelectBySimilarity(const Points& points) {
  const Bounds bounds(points);
  std::vector<std::size_t> kept;
  Points apart(points.dimensions(), points.dimensions());
  for (std::size_t a = 0; a < points.dimensions(); ++a) {
    if (bounds.min[a] == bounds.max[a]) continue;
    for (const std::size_t b : kept) apart[a][b] = apart[b][a] = Dissimilarity(points, a, b);
    kept.push_back(a);
  }

  std::optional<double> first_radius;
  for (std::size_t k = kFirstNeighbours; k > 0 && kept.size() > 1;) {
    k = std::min(k, kept.size() - 1);
    std::vector<std::size_t> closest;  // the k nearest of the axis whose kth is closest
    double radius = std::numeric_limits<double>::infinity();
    for (const std::size_t a : kept) {
      std::vector<std::size_t> others = kept;
      std::erase(others, a);
      std::ranges::stable_sort(others, {}, [&](std::size_t b) { return apart[a][b]; });
      others.resize(k);
      if (apart[a][others.back()] >= radius) continue;
      radius = apart[a][others.back()];
      closest = std::move(others);
    }
    if (!first_radius) first_radius = radius;
    if (radius > *first_radius) {
      --k;
    } else {
      for (const std::size_t axis : closest) std::erase(kept, axis);
    }
  }
  return kept;
}

double DistanceEntropy(const Points& points) {
  const auto mean_over_pairs = [&](auto of_distance) {
    double sum = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) sum += of_distance(Distance(points[i], points[j]));
    }
    return sum == 0 ? 0 : 2 * sum / static_cast<double>(points.size() * (points.size() - 1));
  };
  const double mean = mean_over_pairs(std::identity());
  if (mean == 0) return 0;
  return mean_over_pairs([&](double distance) {
    const double similarity = std::exp2(-distance / mean);
    return Bits(similarity) + Bits(1 - similarity);
  });
}

double RepresentationEntropy(const Points& points) {
  const Components components(points);
  double entropy = 0;
  for (const double share : components.shares) entropy += Bits(share);
  return entropy;
}

Projection::Projection(const Points& points) {
  const Eigen::RowVectorXd centre = AsMatrix(points).colwise().mean();
  mean.assign(centre.begin(), centre.end());
  const Components components(points);
  double held = 0;
  for (const double share : components.shares) {
    shares.push_back(share);
    held += share;
    if (held >= kVarianceKept || share == 0) break;
  }
  loadings = Points(points.dimensions(), shares.size());
  const auto kept = static_cast<Eigen::Index>(shares.size());
  Eigen::Map<RowMajorMatrix>(loadings.data(), centre.size(), kept) =
      components.vectors.leftCols(kept);
}

Points Projection::operator()(const Points& points) const {
  Points projected(points.size(), shares.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t axis = 0; axis < mean.size(); ++axis) {
      for (std::size_t k = 0; k < shares.size(); ++k) {
        projected[i][k] += (points[i][axis] - mean[axis]) * loadings[axis][k];
      }
    }
  }
  return projected;
}

}  // namespace kith
