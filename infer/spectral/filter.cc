#include "infer/spectral/filter.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <Eigen/Eigenvalues>

namespace kith {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

constexpr Index kProbeSteps = 60;
constexpr int kMaxDegree = 9;
// Rounding in the largest value must not drown those near the cut.
constexpr double kMaxSpread = 1e7;

struct Mass {
  double magnitude, eigenvalues;
};

// Roughly how the eigenvalues are spread, by Lanczos quadrature from one random vector. The largest
// magnitude comes first.
std::vector<Mass> Survey(const Component& graph) {
  const auto size = static_cast<Index>(graph.size());
  std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same result on every run
  VectorXd vector = VectorXd::NullaryExpr(size, [&] { return random() % 2 == 0 ? 1.0 : -1.0; });
  vector.normalize();
  VectorXd previous = VectorXd::Zero(size);
  VectorXd next(size);
  VectorXd diagonal(kProbeSteps);
  VectorXd beside(kProbeSteps);
  Index steps = 0;
  for (double norm = 1; steps < kProbeSteps && norm > 1e-6; ++steps) {
    graph.Multiply(vector.data(), next.data());
    diagonal[steps] = vector.dot(next);
    next -= diagonal[steps] * vector + norm * previous;
    beside[steps] = norm = next.norm();
    previous = std::exchange(vector, next / norm);
  }
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal.head(steps), beside.head(steps - 1));
  std::vector<Mass> masses;
  for (Index i = 0; i < steps; ++i) {
    masses.push_back({std::abs(solver.eigenvalues()[i]),
                      static_cast<double>(size) * std::pow(solver.eigenvectors()(0, i), 2)});
  }
  std::ranges::sort(masses, std::greater(), &Mass::magnitude);
  return masses;
}

}  // namespace

Filter Filter::For(const Component& graph, std::size_t count) {
  const std::vector<Mass> masses = Survey(graph);
  // One vector counts n values to within the root of 2n, so this leaves room for three times that.
  const auto wanted = static_cast<double>(count);
  double beyond = -(wanted + 3 * std::sqrt(2 * wanted) + 10);
  const auto cut = std::ranges::find_if(masses, [&](const Mass& mass) {
    return std::exchange(beyond, beyond + mass.eigenvalues) + mass.eigenvalues / 2 >= 0;
  });
  if (cut == masses.end() || cut == masses.begin() || !(cut->magnitude > 1)) return {};
  Filter filter;
  filter.cut_ = cut->magnitude;
  for (filter.degree_ = kMaxDegree; !filter.plain(); filter.degree_ -= 2) {
    if (filter(masses.front().magnitude) <= kMaxSpread) return filter;
  }
  return {};
}

double Filter::operator()(double value) const {
  const double x = value / cut_;
  double before = 1;
  double last = x;
  for (int degree = 1; degree < degree_; ++degree)
    before = std::exchange(last, 2 * x * last - before);
  return last;
}

void Filter::Apply(const Component& graph, std::span<const double> in,
                   std::span<double> out) const {
  graph.Multiply(in.data(), out.data());
  if (plain()) return;
  const auto size = static_cast<Index>(in.size());
  Eigen::Map<VectorXd> image(out.data(), size);
  VectorXd before = Eigen::Map<const VectorXd>(in.data(), size);
  VectorXd last = image / cut_;
  for (int degree = 1; degree < degree_; ++degree) {
    graph.Multiply(last.data(), image.data());
    before = 2 / cut_ * image - before;
    before.swap(last);
  }
  image = last;
}

bool Filter::Passes(double value) const { return plain() || std::abs(value) > cut_; }

}  // namespace kith
