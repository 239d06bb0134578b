#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "infer/learning/choices.h"
#include "infer/learning/scoring.h"

namespace kith {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Columns = Eigen::Map<const Eigen::MatrixXf>;  // one column per row of a table

constexpr int kMaxSteps = 50;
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

// Each loss turns the rows' scores into chances as it is evaluated, and takes its slopes from
// those.
struct SoftmaxLoss {
  static constexpr double kConverged = 1e-10;

  double operator()(std::span<double> scores) const { return ToShares(choices, scores); }

  void AddSlopes(const Columns& x, std::span<const double> shares, VectorXd& gradient,
                 MatrixXd& hessian) const {
    for (std::size_t choice = 0; choice < choices.size(); ++choice) {
      const auto first = static_cast<Index>(choices.starts[choice]);
      const auto count = static_cast<Index>(choices.starts[choice + 1]) - first;
      const Eigen::Map<const VectorXd> chances(&shares[first], count);
      MatrixXd centred = x.middleCols(first, count).cast<double>();
      centred.colwise() -= (centred * chances).eval();
      gradient -= centred.col(static_cast<Index>(choices.picks[choice]) - first);
      hessian.selfadjointView<Eigen::Lower>().rankUpdate(centred *
                                                         chances.cwiseSqrt().asDiagonal());
    }
  }

  const Choices& choices;
};

// For a loss with one term a row. `slopes_of(row)` gives that term's first two derivatives.
template <class SlopesOf>
void AddRowSlopes(const Columns& x, SlopesOf slopes_of, VectorXd& gradient, MatrixXd& hessian) {
  constexpr Index kRowsAtOnce = 256;
  for (Index first = 0; first < x.cols(); first += kRowsAtOnce) {
    MatrixXd rows = x.middleCols(first, std::min(kRowsAtOnce, x.cols() - first)).cast<double>();
    for (Index i = 0; i < rows.cols(); ++i) {
      const auto [slope, curvature] = slopes_of(first + i);
      gradient += slope * rows.col(i);
      rows.col(i) *= std::sqrt(curvature);
    }
    hessian.selfadjointView<Eigen::Lower>().rankUpdate(rows);
  }
}

struct LogisticLoss {
  static constexpr double kConverged = 1e-10;

  double operator()(std::span<double> scores) const { return ToShares(choices, scores); }

  void AddSlopes(const Columns& x, std::span<const double> chances, VectorXd& gradient,
                 MatrixXd& hessian) const {
    const auto slopes_of = [&](Index row) {
      const double chance = chances[row];
      return std::pair(choices.picks[row] == Choices::kNone ? chance : chance - 1,
                       chance * (1 - chance));
    };
    AddRowSlopes(x, slopes_of, gradient, hessian);
  }

  const Choices& choices;
};

// Each example is a labelled yes, a labelled no, or has no label. The loss is not convex, so its
// curvature is the expected one: Fisher's scoring, which closes in more slowly.
struct PartlyLabelledLoss {
  static constexpr double kConverged = 1e-6;

  double operator()(std::span<double> scores) const {
    double loss = 0;
    for (std::size_t row = 0; row < scores.size(); ++row) {
      const double yes = scores[row] = std::clamp(Logistic(scores[row]), 1e-12, 1 - 1e-12);
      const Label label = labels[row];
      loss -=
          std::log(label == Label::kUnknown ? Untold(yes) : (label == Label::kYes ? yes : 1 - yes));
    }
    return loss;
  }

  void AddSlopes(const Columns& x, std::span<const double> chances, VectorXd& gradient,
                 MatrixXd& hessian) const {
    const auto slopes_of = [&](Index row) {
      const double yes = chances[row];
      const double spread = yes * (1 - yes);
      const double if_untold = (yeses_told - noes_told) * spread / Untold(yes);
      const Label label = labels[row];
      return std::pair(
          label == Label::kUnknown ? if_untold : (label == Label::kYes ? yes - 1 : yes),
          spread * std::lerp(yeses_told, noes_told, yes) + Untold(yes) * if_untold * if_untold);
    };
    AddRowSlopes(x, slopes_of, gradient, hessian);
  }

  double Untold(double yes) const { return 1 - std::lerp(noes_told, yeses_told, yes); }

  std::span<const Label> labels;
  double yeses_told, noes_told;  // the share of each that has its label; both below 1
};

// Newton's method, halving any step that does not help.
template <class Loss>
std::vector<double> Minimise(const Columns& x, const Loss& loss_of, const VectorXd& penalties,
                             const VectorXd& start) {
  std::vector<double> chances(x.cols());
  const auto loss_at = [&](const VectorXd& weights) {
    for (Index i = 0; i < x.cols(); ++i) chances[i] = x.col(i).cast<double>().dot(weights);
    return loss_of(chances) + (weights - start).cwiseAbs2().dot(penalties) / 2;
  };

  VectorXd weights = start;
  double loss = loss_at(weights);
  for (int step = 0; step < kMaxSteps; ++step) {
    VectorXd gradient = penalties.cwiseProduct(weights - start);
    MatrixXd hessian = penalties.asDiagonal();
    loss_of.AddSlopes(x, chances, gradient, hessian);
    VectorXd move = hessian.ldlt().solve(gradient);
    if (!(move.dot(gradient) > Loss::kConverged * loss)) break;
    double next = loss_at(weights - move);
    for (int halvings = 0; !(next <= loss) && halvings < kMaxSteps; ++halvings) {
      next = loss_at(weights - (move /= 2));
    }
    weights -= move;
    loss = next;
  }
  return {weights.begin(), weights.end()};
}

template <class Loss>
std::vector<double> MinimiseWithIntercept(const Columns& x, const Loss& loss, double pull) {
  VectorXd penalties = pull * Penalties(x);
  penalties[0] = 0;
  return Minimise(x, loss, penalties, VectorXd::Zero(x.rows()));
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

std::vector<double> FitSoftmax(const Choices& choices, std::span<const double> start, double pull) {
  const Columns x = View(choices.rows, choices.width);
  return Minimise(x, SoftmaxLoss{choices}, pull * Penalties(x),
                  Eigen::Map<const VectorXd>(start.data(), x.rows()));
}

std::vector<double> FitLogistic(const Choices& yes_or_no) {
  return MinimiseWithIntercept(View(yes_or_no.rows, yes_or_no.width), LogisticLoss{yes_or_no}, 1);
}

std::vector<double> FitLogistic(const PartlyLabelled& examples, double share, double pull) {
  const auto count = [&](Label label) {
    return static_cast<double>(std::ranges::count(examples.labels, label));
  };
  const double unknown = std::max(count(Label::kUnknown), 1.0);
  const double yeses = count(Label::kYes) + examples.unknown_share * unknown;
  const double noes = count(Label::kNo) + (1 - examples.unknown_share) * unknown;
  std::vector<double> weights = MinimiseWithIntercept(
      View(examples.rows, examples.width),
      PartlyLabelledLoss{examples.labels, count(Label::kYes) / yeses, count(Label::kNo) / noes},
      pull);
  weights[0] += LogOdds(share) - std::log(yeses / noes);
  return weights;
}

}  // namespace kith
