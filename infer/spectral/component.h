// The eigenpairs of one connected graph.
#pragma once

#include <cstdint>
#include <vector>

#include "base/status.h"

namespace kith {

// Node i's neighbours are neighbours[starts[i], starts[i + 1]).
struct Component {
  std::vector<std::size_t> starts = {0};
  std::vector<std::uint32_t> neighbours;

  std::size_t size() const { return starts.size() - 1; }
  // By the adjacency matrix, on all cores.
  void Multiply(const double* in, double* out) const;
};

struct ComponentPair {
  double value;
  std::vector<double> vector;
};

// The order of the results: by magnitude, and +x before -x, where rounding noise does not count.
bool Precedes(double a, double b);

// At least the top `count` pairs, or all, in no order.
absl::StatusOr<std::vector<ComponentPair>> SolveComponent(const Component& graph,
                                                          std::size_t count);

// Roughly the most memory that SolveComponent takes.
std::size_t BytesToSolve(std::size_t nodes, std::size_t count);

}  // namespace kith
