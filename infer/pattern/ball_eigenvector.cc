// Lanczos iteration from the degrees, for one entry of one vector. A ball is connected, so its
// largest eigenvalue is simple and no positive start can miss it. The general solver in
// infer/spectral guards against both, at many times the cost.
#include <Eigen/Eigenvalues>

#include "infer/pattern/ball.h"

namespace kith {
namespace {

// Of |Ax - Lx|, as a share of L.
constexpr double kBallTolerance = 1e-10;
constexpr Eigen::Index kMaxLanczosSteps = 100;

void Multiply(const LocalGraph& ball, const Eigen::VectorXd& x, Eigen::VectorXd& product) {
  for (Slot s = 0; s < ball.size(); ++s) {
    std::array<double, 4> sums{};  // apart, so that the additions overlap
    auto rest = ball[s];
    for (; rest.size() >= sums.size(); rest = rest.subspan(sums.size())) {
      sums = {sums[0] + x[rest[0]], sums[1] + x[rest[1]], sums[2] + x[rest[2]],
              sums[3] + x[rest[3]]};
    }
    for (const Slot t : rest) sums[0] += x[t];
    product[s] = sums[0] + sums[1] + sums[2] + sums[3];
  }
}

}  // namespace

double EigenvectorCentrality(const LocalGraph& ball) {
  Eigen::VectorXd current(ball.size());
  for (Slot s = 0; s < ball.size(); ++s) current[s] = static_cast<double>(ball[s].size());
  current.normalize();
  Eigen::VectorXd previous = Eigen::VectorXd::Zero(ball.size());
  Eigen::VectorXd next(ball.size());

  Eigen::VectorXd diagonal(kMaxLanczosSteps);
  Eigen::VectorXd beside(kMaxLanczosSteps);
  Eigen::VectorXd at_ego(kMaxLanczosSteps);  // all that is kept of each vector of the basis
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  for (Eigen::Index step = 0;; ++step) {
    at_ego[step] = current[0];
    Multiply(ball, current, next);
    if (step > 0) next -= beside[step - 1] * previous;
    diagonal[step] = next.dot(current);
    next -= diagonal[step] * current;
    beside[step] = next.norm();

    solver.computeFromTridiagonal(diagonal.head(step + 1), beside.head(step));
    const auto leading = solver.eigenvectors().col(step);
    const double residual = beside[step] * std::abs(leading[step]);
    if (residual <= kBallTolerance * solver.eigenvalues()[step] || step + 1 == kMaxLanczosSteps) {
      return std::abs(leading.dot(at_ego.head(step + 1)));
    }
    previous.swap(current);
    current = next / beside[step];
  }
}

}  // namespace kith
