// Lanczos spends most of its time keeping its basis orthogonal, and little on the sparse matrix. So
// it is run on a Chebyshev polynomial of the matrix, which has the same eigenvectors: values within
// the cut stay within 1, those beyond it are spread far apart, and far fewer steps are needed.
#pragma once

#include <span>

#include "infer/spectral/component.h"

namespace kith {

class Filter {
 public:
  // The matrix as it is.
  Filter() = default;
  // With a cut that is likely, not sure, to lie below the `count` leading values.
  static Filter For(const Component& graph, std::size_t count);

  // What becomes of an eigenvalue. Beyond the cut, that keeps the sign and the order.
  double operator()(double value) const;
  void Apply(const Component& graph, std::span<const double> in, std::span<double> out) const;

  bool plain() const { return degree_ == 1; }
  // Whether values of this magnitude and more keep their order.
  bool Passes(double value) const;

 private:
  int degree_ = 1;  // odd
  double cut_ = 1;
};

}  // namespace kith
