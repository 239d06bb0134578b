// Paths of even length predict households (Dünker and Kunegis, 2015). S(u,v) sums
// f(value) * x[u] * x[v] over the eigenpairs, for an even function f. With the square and all the
// pairs, it is the number of common friends. It ignores the vectors' signs, and any rotation among
// equal values.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "infer/spectral/spectrum.h"

namespace kith {

// The first `count` pairs, less any of one magnitude that the cut would split. To tell, it needs
// one pair more, if the graph has one.
std::span<const Eigenpair> WholeGroups(std::span<const Eigenpair> spectrum, std::size_t count);

class EvenSimilarity {
 public:
  EvenSimilarity() = default;
  // `f` must not be negative.
  EvenSimilarity(std::span<const Eigenpair> pairs, ProfileId profiles,
                 absl::FunctionRef<double(double)> f = Square);

  double operator()(ProfileId u, ProfileId v) const;
  // Nullopt if the pairs ignore either: it is in a small component, or newer than they are.
  std::optional<double> Cosine(ProfileId u, ProfileId v) const;

 private:
  static double Square(double value) { return value * value; }

  std::size_t width_ = 0;
  std::vector<float> rows_;  // each entry times the root of f
};

}  // namespace kith
