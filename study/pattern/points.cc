#include "study/pattern/points.h"

#include <limits>
#include <set>

namespace kith {

Points Points::First(std::size_t most) const {
  Points first(std::min(most, size_), dimensions_);
  std::copy_n(data(), first.values_.size(), first.data());
  return first;
}

Points Points::OnAxes(std::span<const std::size_t> axes) const {
  Points chosen(size_, axes.size());
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) chosen[i][axis] = (*this)[i][axes[axis]];
  }
  return chosen;
}

Points Points::Distinct() const {
  Points distinct(0, dimensions_);
  std::set<std::vector<double>> seen;
  for (std::size_t i = 0; i < size_; ++i) {
    if (seen.emplace((*this)[i].begin(), (*this)[i].end()).second) distinct.Add((*this)[i]);
  }
  return distinct;
}

std::size_t Points::Nearest(Point point) const {
  std::size_t nearest = 0;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < size_; ++i) {
    const double squared = SquaredDistance((*this)[i], point);
    nearest = squared < least ? i : nearest;
    least = std::min(least, squared);
  }
  return nearest;
}

Bounds::Bounds(const Points& points) : min(points[0].begin(), points[0].end()), max(min) {
  for (std::size_t i = 1; i < points.size(); ++i) {
    for (std::size_t axis = 0; axis < min.size(); ++axis) {
      min[axis] = std::min(min[axis], points[i][axis]);
      max[axis] = std::max(max[axis], points[i][axis]);
    }
  }
}

}  // namespace kith
