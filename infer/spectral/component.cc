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

namespace kith {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index kDenseNodes = 200;            // up to here a dense solve is the quicker
constexpr Index kDenseFallbackNodes = 2'000;  // and up to here it is bearable
constexpr Index kMaxRestarts = 300;
constexpr int kMaxFailures = 3;
constexpr double kTolerance = 1e-10;
constexpr double kRoughTolerance = 1e-3;
constexpr double kMaxResidual = 1e-7;  // times the eigenvalue, if that is above 1

Index BasisSize(Index count) { return std::max<Index>(2 * count + 1, 30); }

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

// The adjacency matrix without the pairs found so far, as an operator for Spectra.
class Remainder {
 public:
  using Scalar = double;

  explicit Remainder(const Component& graph) : graph_(graph), vectors_(rows(), 0) {}

  // NOLINTBEGIN(readability-identifier-naming): Spectra's names.
  Index rows() const { return static_cast<Index>(graph_.size()); }
  Index cols() const { return rows(); }
  void perform_op(const double* in, double* out) const {
    Multiply(in, out);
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
    Multiply(vector.data(), image.data());
    const double value = vector.dot(image);
    if ((image - value * vector).norm() > kMaxResidual * std::max(1.0, std::abs(value))) {
      return false;
    }
    vectors_.conservativeResize(Eigen::NoChange, vectors_.cols() + 1);
    vectors_.rightCols<1>() = vector;
    values_.push_back(value);
    return true;
  }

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
    for (Index i = 0; i < vectors_.cols(); ++i) {
      pairs.push_back({values_[i], {vectors_.col(i).begin(), vectors_.col(i).end()}});
    }
    return pairs;
  }

 private:
  void Multiply(const double* in, double* out) const {
    constexpr std::size_t kRowsPerTask = 1024;
    ParallelFor((graph_.size() + kRowsPerTask - 1) / kRowsPerTask, 1, [&](std::size_t task) {
      const std::size_t end = std::min(graph_.size(), (task + 1) * kRowsPerTask);
      for (std::size_t row = task * kRowsPerTask; row < end; ++row) {
        const std::uint32_t* next = graph_.neighbours.data() + graph_.starts[row];
        const std::uint32_t* const last = graph_.neighbours.data() + graph_.starts[row + 1];
        double sum = 0;
        for (; next + 4 <= last; next += 4) {  // in fours, to shorten the chain of additions
          sum += (in[next[0]] + in[next[1]]) + (in[next[2]] + in[next[3]]);
        }
        for (; next < last; ++next) sum += in[*next];
        out[row] = sum;
      }
    });
  }
  void Project(Eigen::Ref<VectorXd> vector) const {
    if (vectors_.cols() > 0) vector -= vectors_ * (vectors_.transpose() * vector);
  }

  const Component& graph_;
  MatrixXd vectors_;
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
    solver.compute(Spectra::SortRule::LargestMagn, kMaxRestarts, tolerance,
                   Spectra::SortRule::LargestMagn);
    return {solver.eigenvalues(), solver.eigenvectors()};
  } catch (const std::exception&) {  // its iteration broke down
    return {};
  }
}

// Whether the remainder clearly holds nothing as large as `bar`. Usually so, and quick to see.
bool NothingLeftAbove(Remainder& remainder, double bar) {
  const Attempt rough = RunLanczos(remainder, 1, BasisSize(1), kRoughTolerance);
  return rough.values.size() == 1 &&
         std::abs(rough.values[0]) * (1 + 2 * kRoughTolerance) < std::abs(bar);
}

}  // namespace

bool Precedes(double a, double b) {
  const auto key = [](double value) {
    return std::pair(std::round(std::abs(value) * 1e7), value > 1e-7);
  };
  return key(a) > key(b);
}

absl::StatusOr<std::vector<ComponentPair>> SolveComponent(const Component& graph,
                                                          std::size_t count) {
  const auto size = static_cast<Index>(graph.size());
  if (size <= std::max(kDenseNodes, BasisSize(static_cast<Index>(count)))) {
    return SolveDensely(graph);
  }
  Remainder remainder(graph);
  for (int failures = 0; failures < kMaxFailures;) {
    const std::size_t had = remainder.found();
    const bool enough = had >= count;
    const std::vector<double> top = remainder.Top(std::min(had, count));
    // If just any vector is an eigenvector, one eigenvalue is all that is left, as in a star.
    if (!remainder.Accept(remainder.RandomVector())) {
      if (enough && NothingLeftAbove(remainder, top.back())) return remainder.Pairs();
      const auto wanted = static_cast<Index>(enough ? 2 : count - had);  // two, for +x and -x
      const Attempt attempt =
          RunLanczos(remainder, wanted, BasisSize(wanted) << (2 * failures), kTolerance);
      for (const auto& vector : attempt.vectors.colwise()) remainder.Accept(vector);
    }
    if (remainder.found() == had) {
      ++failures;
    } else if (enough && std::ranges::equal(remainder.Top(count), top, std::not_fn(Precedes))) {
      return remainder.Pairs();
    }
  }
  if (size <= kDenseFallbackNodes) return SolveDensely(graph);
  return Failure("the eigenvector solver did not converge on a component of {} profiles", size);
}

std::size_t BytesToSolve(std::size_t nodes, std::size_t count) {
  const auto basis = static_cast<std::size_t>(BasisSize(static_cast<Index>(count)));
  return nodes * (2 * basis + 3 * count) * sizeof(double);
}

}  // namespace kith
