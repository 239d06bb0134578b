// From thirteen features to a few axes: scaling, selection and projection. Each of these needs at
// least one point.
#pragma once

#include "study/pattern/points.h"

namespace kith {

// Each axis from its bounds to [0, 1]. A constant one becomes 0.
Points ScaledTo(const Bounds& bounds, Points points);

// The smaller eigenvalue of the covariance of two axes: 0 if one is a linear function of the other.
double Dissimilarity(const Points& points, std::size_t a, std::size_t b);

// The axes that FSFS keeps (Mitra, Murthy and Pal, 2002), in order. None of them is constant.
std::vector<std::size_t> SelectBySimilarity(const Points& points);

// From 0 to 1. Lower means clearer clusters. Takes quadratic time.
double DistanceEntropy(const Points& points);
// In bits. Higher means less redundancy among the axes.
double RepresentationEntropy(const Points& points);

// The fewest principal components that hold 95% of the variance, and at least one.
struct Projection {
  explicit Projection(const Points& points);

  Points operator()(const Points& points) const;

  std::vector<double> mean;
  std::vector<double> shares;  // of the variance, in each component that is kept
  Points loadings{0, 0};       // for each axis, its weight in each component
};

}  // namespace kith
