// Points in a space of a few dimensions.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace kith {

using Point = std::span<const double>;

inline double SquaredDistance(Point a, Point b) {
  double sum = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis)
    sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

inline double Distance(Point a, Point b) { return std::sqrt(SquaredDistance(a, b)); }

class Points {
 public:
  // All at the origin.
  Points(std::size_t size, std::size_t dimensions)
      : size_(size), dimensions_(dimensions), values_(size * dimensions) {}

  std::size_t size() const { return size_; }
  std::size_t dimensions() const { return dimensions_; }
  Point operator[](std::size_t i) const { return {data() + i * dimensions_, dimensions_}; }
  std::span<double> operator[](std::size_t i) { return {data() + i * dimensions_, dimensions_}; }
  // One point after another.
  const double* data() const { return values_.data(); }
  double* data() { return values_.data(); }

  void Add(Point point) {
    values_.insert(values_.end(), point.begin(), point.end());
    ++size_;
  }

  // The first `most`, or all.
  Points First(std::size_t most) const;
  Points OnAxes(std::span<const std::size_t> axes) const;
  // Each place once, in the order of first appearance.
  Points Distinct() const;
  // The first of the nearest. There must be one.
  std::size_t Nearest(Point point) const;

 private:
  std::size_t size_, dimensions_;
  std::vector<double> values_;
};

struct Bounds {
  // There must be a point.
  explicit Bounds(const Points& points);

  std::vector<double> min, max;  // by axis
};

}  // namespace kith
