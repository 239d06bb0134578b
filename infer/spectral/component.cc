// Lanczos can miss copies of a repeated eigenvalue, and Spectra can call a wrong answer a success.
// So nothing is taken on trust: each pair's residual is checked, and the search goes on in what is
// orthogonal to the pairs found, until that holds nothing better.
#include "infer/spectral/component.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <Eigen/Eigenvalues>
#include <Spectra/SymEigsSolver.h>

#include "base/parallel.h"
#include "infer/spectral/filter.h"

namespace kith {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index kDenseNodes = 200;            // up to here a dense solve is the quicker
constexpr Index kDenseFallbackNodes = 2'000;  // and up to here it is bearable
constexpr Index kMaxRestarts = 300, kMaxFilteredRestarts = 40;
constexpr int kMaxFailures = 3;
constexpr double kTolerance = 1e-9;
constexpr double kRoughTolerance = 1e-2;
constexpr Index kRoughBasis = 16;
constexpr double kMaxResidual = 1e-7;  // times the eigenvalue, if that is above 1

// A few spare pairs put a gap between the last that is wanted and the remainder.
std::size_t Spares(std::size_t count) { return 2 + count / 50; }
Index BasisSize(Index count) { return std::max<Index>(2 * count + 1, 30); }
// The filter spreads the wanted values so far apart that a smaller basis holds them, and the time
// goes with its square.
Index FilteredBasisSize(Index count) { return std::min(BasisSize(count), count + count / 4 + 30); }

std::vector<ComponentPair> SolveDensely(const Component& graph) {
  const auto size = static_cast<Index>(graph.size());
  MatrixXd adjacency = MatrixXd::Zero(size, size);
  for (Index i = 0; i < size; ++i) {
    for (std::size_t at = graph.starts[i]; at < graph.starts[i + 1]; ++at) {
      adjacency(i, graph.neighbours[at]) = 1;
    }
  }
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(adjacency);
  std::vector<ComponentPair> pairs;
  for (Index i = 0; i < size; ++i) {
    const auto vector = solver.eigenvectors().col(i);
    pairs.push_back({solver.eigenvalues()[i], {vector.begin(), vector.end()}});
  }
  return pairs;
}

// The filtered adjacency matrix without the pairs found so far, as an operator for Spectra.
class Remainder {
 public:
  using Scalar = double;

  Remainder(const Component& graph, Index count)
      : graph_(graph), filter_(Filter::For(graph, count)), vectors_(rows(), count) {}

  // NOLINTBEGIN(readability-identifier-naming): Spectra's names.
  Index rows() const { return static_cast<Index>(graph_.size()); }
  Index cols() const { return rows(); }
  void perform_op(const double* in, double* out) const {
    filter_.Apply(graph_, {in, graph_.size()}, {out, graph_.size()});
    Project(Eigen::Map<VectorXd>(out, rows()));
  }
  // NOLINTEND(readability-identifier-naming)

  // A unit vector orthogonal to those found.
  VectorXd RandomVector() {
    VectorXd vector(rows());
    std::normal_distribution<double> normal;
    for (double& entry : vector) entry = normal(random_);
    Project(vector);
    return vector.normalized();
  }

  // Keeps `vector` if it is an eigenvector, and a new one.
  bool Accept(VectorXd vector) {
    Project(vector);
    if (!(vector.norm() > 0.5)) return false;
    vector.normalize();
    VectorXd image(rows());
    graph_.Multiply(vector.data(), image.data());
    const double value = vector.dot(image);
    if ((image - value * vector).norm() > kMaxResidual * std::max(1.0, std::abs(value))) {
      return false;
    }
    if (width() == vectors_.cols()) vectors_.conservativeResize(Eigen::NoChange, width() + 8);
    vectors_.col(width()) = vector;
    values_.push_back(value);
    return true;
  }

  const Filter& filter() const { return filter_; }
  // Returns whether there was one.
  bool DropFilter() { return !std::exchange(filter_, {}).plain(); }

  std::size_t found() const { return values_.size(); }
  // The leading `count` of the values found, which must be as many.
  std::vector<double> Top(std::size_t count) const {
    std::vector<double> sorted = values_;
    std::ranges::sort(sorted, Precedes);
    sorted.resize(count);
    return sorted;
  }
  std::vector<ComponentPair> Pairs() const {
    std::vector<ComponentPair> pairs;
    for (Index i = 0; i < width(); ++i) {
      pairs.push_back({values_[i], {vectors_.col(i).begin(), vectors_.col(i).end()}});
    }
    return pairs;
  }

 private:
  Index width() const { return static_cast<Index>(found()); }
  void Project(Eigen::Ref<VectorXd> vector) const {
    if (found() == 0) return;
    const auto known = vectors_.leftCols(width());
    vector.noalias() -= known * (known.transpose() * vector).eval();
  }

  const Component& graph_;
  Filter filter_;
  MatrixXd vectors_;  // with room for more
  std::vector<double> values_;
  std::mt19937_64 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same result on every run
};

struct Attempt {
  VectorXd values;
  MatrixXd vectors;
};

// Whatever converged, which may be nothing.
Attempt RunLanczos(Remainder& remainder, Index count, Index basis, double tolerance) {
  try {
    Spectra::SymEigsSolver<Remainder> solver(remainder, count, std::min(basis, remainder.rows()));
    solver.init(remainder.RandomVector().data());
    solver.compute(Spectra::SortRule::LargestMagn,
                   remainder.filter().plain() ? kMaxRestarts : kMaxFilteredRestarts, tolerance,
                   Spectra::SortRule::LargestMagn);
    return {solver.eigenvalues(), solver.eigenvectors()};
  } catch (const std::exception&) {  // its iteration broke down
    return {};
  }
}

// Whether the remainder clearly holds nothing as large as `bar`. Usually so, and quick to see.
bool NothingLeftAbove(Remainder& remainder, double bar) {
  const Attempt rough = RunLanczos(remainder, 1, kRoughBasis, kRoughTolerance);
  return rough.values.size() == 1 &&
         std::abs(rough.values[0]) * (1 + 2 * kRoughTolerance) < std::abs(remainder.filter()(bar));
}

}  // namespace

void Component::Multiply(const double* in, double* out) const {
  constexpr std::size_t kRowsPerTask = 1024;
  ParallelFor((size() + kRowsPerTask - 1) / kRowsPerTask, 1, [&](std::size_t task) {
    const std::size_t end = std::min(size(), (task + 1) * kRowsPerTask);
    for (std::size_t row = task * kRowsPerTask; row < end; ++row) {
      const std::uint32_t* next = neighbours.data() + starts[row];
      const std::uint32_t* const last = neighbours.data() + starts[row + 1];
      double sum = 0;
      for (; next + 4 <= last; next += 4) {  // in fours, to shorten the chain of additions
        sum += (in[next[0]] + in[next[1]]) + (in[next[2]] + in[next[3]]);
      }
      for (; next < last; ++next) sum += in[*next];
      out[row] = sum;
    }
  });
}

bool Precedes(double a, double b) {
  const auto key = [](double value) {
    return std::pair(std::round(std::abs(value) * 1e7), value > 1e-7);
  };
  return key(a) > key(b);
}

absl::StatusOr<std::vector<ComponentPair>> SolveComponent(const Component& graph,
                                                          std::size_t count) {
  const auto size = static_cast<Index>(graph.size());
  if (size <= std::max(kDenseNodes, BasisSize(static_cast<Index>(count + Spares(count))))) {
    return SolveDensely(graph);
  }

  const std::size_t sought = count + Spares(count);
  Remainder remainder(graph, static_cast<Index>(sought));
  for (int failures = 0; failures < kMaxFailures;) {
    const std::size_t had = remainder.found();
    const bool enough = had >= count;
    const std::vector<double> top = remainder.Top(std::min(had, count));
    if (enough && !remainder.filter().Passes(top.back())) remainder.DropFilter();
    // If just any vector is an eigenvector, one eigenvalue is all that is left, as in a star.
    if (!remainder.Accept(remainder.RandomVector())) {
      if (enough && NothingLeftAbove(remainder, top.back())) return remainder.Pairs();
      const auto wanted = static_cast<Index>(enough ? 2 : sought - had);  // two, for +x and -x
      const Index basis =
          remainder.filter().plain() ? BasisSize(wanted) : FilteredBasisSize(wanted);
      const Attempt attempt = RunLanczos(remainder, wanted, basis << (2 * failures), kTolerance);
      for (const auto& vector : attempt.vectors.colwise()) remainder.Accept(vector);
    }
    if (remainder.found() == had) {
      failures += remainder.DropFilter() ? 0 : 1;
    } else if (enough && std::ranges::equal(remainder.Top(count), top, std::not_fn(Precedes))) {
      return remainder.Pairs();
    }
  }
  if (size <= kDenseFallbackNodes) return SolveDensely(graph);
  return Failure("the eigenvector solver did not converge on a component of {} profiles", size);
}

std::size_t BytesToSolve(std::size_t nodes, std::size_t count) {
  count += Spares(count);
  const auto basis = static_cast<std::size_t>(BasisSize(static_cast<Index>(count)));
  return nodes * (2 * basis + 3 * count) * sizeof(double);
}

}  // namespace kith
