#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "infer/learning/choices.h"

namespace kith {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Columns = Eigen::Map<const Eigen::MatrixXf>;  // one column per row of a table

constexpr int kMaxSteps = 50;
constexpr double kConverged = 1e-10;
// An input that never varies can tell nothing, and gets no weight.
constexpr double kConstantPenalty = 1e12;

Columns View(std::span<const float> rows, std::size_t width) {
  return {rows.data(), static_cast<Index>(width), static_cast<Index>(rows.size() / width)};
}

// A unit penalty on a standardised input is a penalty of its variance on the input itself.
VectorXd Penalties(const Columns& x) {
  VectorXd mean = VectorXd::Zero(x.rows());
  VectorXd variance = mean;
  for (const auto& column : x.colwise()) mean += column.cast<double>();
  mean /= static_cast<double>(x.cols());
  for (const auto& column : x.colwise()) variance += (column.cast<double>() - mean).cwiseAbs2();
  variance /= static_cast<double>(x.cols());
  return (variance.array() > 1e-12).select(variance, kConstantPenalty);
}

void AddSoftmaxSlopes(const Choices& choices, std::span<const double> shares, VectorXd& gradient,
                      MatrixXd& hessian) {
  const Columns x = View(choices.rows, choices.width);
  for (std::size_t choice = 0; choice < choices.size(); ++choice) {
    const auto first = static_cast<Index>(choices.starts[choice]);
    const auto count = static_cast<Index>(choices.starts[choice + 1]) - first;
    const Eigen::Map<const VectorXd> chances(&shares[first], count);
    MatrixXd centred = x.middleCols(first, count).cast<double>();
    centred.colwise() -= (centred * chances).eval();
    gradient -= centred.col(static_cast<Index>(choices.picks[choice]) - first);
    hessian.selfadjointView<Eigen::Lower>().rankUpdate(centred * chances.cwiseSqrt().asDiagonal());
  }
}

void AddLogisticSlopes(const Choices& choices, std::span<const double> shares, VectorXd& gradient,
                       MatrixXd& hessian) {
  constexpr Index kRowsAtOnce = 256;
  const Columns x = View(choices.rows, choices.width);
  for (Index first = 0; first < x.cols(); first += kRowsAtOnce) {
    MatrixXd rows = x.middleCols(first, std::min(kRowsAtOnce, x.cols() - first)).cast<double>();
    for (Index i = 0; i < rows.cols(); ++i) {
      const double chance = shares[first + i];
      gradient += (choices.picks[first + i] == Choices::kNone ? chance : chance - 1) * rows.col(i);
      rows.col(i) *= std::sqrt(chance * (1 - chance));
    }
    hessian.selfadjointView<Eigen::Lower>().rankUpdate(rows);
  }
}

// Newton's method, halving any step that does not help.
std::vector<double> Minimise(const Choices& choices, const VectorXd& penalties) {
  const Columns x = View(choices.rows, choices.width);
  std::vector<double> shares(x.cols());
  const auto loss_at = [&](const VectorXd& weights) {
    for (Index i = 0; i < x.cols(); ++i) shares[i] = x.col(i).cast<double>().dot(weights);
    return ToShares(choices, shares) + weights.cwiseAbs2().dot(penalties) / 2;
  };

  VectorXd weights = VectorXd::Zero(x.rows());
  double loss = loss_at(weights);
  for (int step = 0; step < kMaxSteps; ++step) {
    VectorXd gradient = penalties.cwiseProduct(weights);
    MatrixXd hessian = penalties.asDiagonal();
    (choices.or_none ? AddLogisticSlopes : AddSoftmaxSlopes)(choices, shares, gradient, hessian);
    VectorXd move = hessian.ldlt().solve(gradient);
    if (!(move.dot(gradient) > kConverged * loss)) break;
    double next = loss_at(weights - move);
    for (int halvings = 0; !(next <= loss) && halvings < kMaxSteps; ++halvings) {
      next = loss_at(weights - (move /= 2));
    }
    weights -= move;
    loss = next;
  }
  return {weights.begin(), weights.end()};
}

}  // namespace

double ToShares(const Choices& choices, std::span<double> scores) {
  double loss = 0;
  for (std::size_t choice = 0; choice < choices.size(); ++choice) {
    const std::span<double> own =
        scores.subspan(choices.starts[choice], choices.starts[choice + 1] - choices.starts[choice]);
    const double none = choices.or_none ? 0 : -HUGE_VAL;
    const double top = std::max(std::ranges::max(own), none);
    loss += top - (choices.picks[choice] == Choices::kNone ? 0 : scores[choices.picks[choice]]);
    double total = std::exp(none - top);
    for (double& score : own) total += score = std::exp(score - top);
    for (double& score : own) score /= total;
    loss += std::log(total);
  }
  return loss;
}

std::vector<double> FitSoftmax(const Choices& choices) {
  return Minimise(choices, Penalties(View(choices.rows, choices.width)));
}

std::vector<double> FitLogistic(const Choices& yes_or_no) {
  VectorXd penalties = Penalties(View(yes_or_no.rows, yes_or_no.width));
  penalties[0] = 0;
  return Minimise(yes_or_no, penalties);
}

}  // namespace kith
