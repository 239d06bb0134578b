#include "infer/partner/calibrator.h"

#include <algorithm>
#include <cmath>

#include "infer/learning/scoring.h"

namespace kith {
namespace {

constexpr std::size_t kFewestToMeasure = 30;  // of single people, and of undeclared ones
// How far off the assumed share may well be. A measured one outweighs it as it grows more precise.
constexpr double kSpreadOfAssumption = 0.2;
// Whether someone has a partner shows only faintly, so that regression is held tighter than usual.
constexpr double kPullToShare = 25;
constexpr double kLeastShare = 0.05;
constexpr std::size_t kFewestSurest = 20;

double CountWith(std::span<const Trial> trials, Label label) {
  return static_cast<double>(std::ranges::count_if(
      trials, [&](const Trial& trial) { return trial.example->has_partner == label; }));
}

std::vector<float> HasPartnerRow(const Trial& trial) {
  std::vector<float> row(trial.agreement.begin(), trial.agreement.end());
  row.insert(row.end(), trial.evidence.begin(), trial.evidence.end());
  return row;
}

struct Moments {
  void Add(double value) {
    ++count;
    sum += value;
    squares += value * value;
  }
  double Mean() const { return sum / count; }
  double VarianceOfMean() const { return (squares / count - Mean() * Mean()) / count; }

  double count = 0, sum = 0, squares = 0;
};

// A normal distribution of a share.
struct Estimate {
  double MeanWith(Estimate other) const {
    return std::lerp(mean, other.mean, variance / (variance + other.variance));
  }
  // How well two estimates of one share fit together, up to a constant.
  double FitWith(Estimate other) const {
    const double both = variance + other.variance;
    return std::exp(-std::pow(mean - other.mean, 2) / (2 * both)) / std::sqrt(both);
  }

  double mean, variance;
};

// A regression follows its trend past all the examples, so it is held to what its surest quarter
// achieved.
double BestHitRate(const v1::Linear& hit, std::span<const Trial> couples) {
  std::vector<std::pair<double, bool>> tried;
  for (const Trial& trial : couples) tried.emplace_back(-Dot(hit, trial.agreement), trial.hit);
  std::ranges::sort(tried);
  tried.resize(std::min(tried.size(), std::max(tried.size() / 4, kFewestSurest)));
  const auto hits = std::ranges::count(tried, true, &std::pair<double, bool>::second);
  return static_cast<double>(hits + 1) / static_cast<double>(tried.size() + 2);
}

double Surprise(double chance) { return -std::log(std::max(chance, 1e-4)); }

}  // namespace

Calibrator::Calibrator(const Examples& examples, std::span<const Trial> trials,
                       double assumed_share, bool for_undeclared)
    : examples_(examples),
      trials_(trials),
      for_undeclared_(for_undeclared),
      measures_share_(CountWith(trials, Label::kNo) >= kFewestToMeasure) {
  const auto coupled = static_cast<double>(examples.Population(Label::kYes));
  const auto undeclared = static_cast<double>(examples.Population(Label::kUnknown));
  const double everyone =
      coupled + undeclared + static_cast<double>(examples.Population(Label::kNo));
  const auto bounded = [](double share) { return std::clamp(share, kLeastShare, 1 - kLeastShare); };
  undeclared_share_ = bounded((assumed_share * everyone - coupled) / std::max(undeclared, 1.0));
  if (measures_share_ && CountWith(trials, Label::kUnknown) >= kFewestToMeasure) {
    undeclared_share_ = bounded(MeasureShare(undeclared_share_));
  }
}

// Whatever tells couples from single people, its mean among the undeclared lies between its means
// among those two, in the proportion in which they are mixed.
double Calibrator::MeasureShare(double assumed) const {
  Moments coupled;
  Moments single;
  Moments undeclared;
  const double declarers = CountWith(trials_, Label::kYes) + CountWith(trials_, Label::kNo);
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    Choices declared{.width = HasPartnerNames().size(), .or_none = true};
    for (const Trial& trial : trials_) {
      if (trial.example->fold == fold || trial.example->has_partner == Label::kUnknown) continue;
      declared.AddYesOrNo(HasPartnerRow(trial), trial.example->has_partner == Label::kYes);
    }
    if (declared.noes() == 0 || declared.noes() == declared.size()) return assumed;
    std::vector<double> weights = FitLogistic(declared);
    weights[0] -= LogOdds(CountWith(trials_, Label::kYes) / declarers);
    const v1::Linear balanced = Named(HasPartnerNames(), weights);
    for (const Trial& trial : trials_) {
      if (trial.example->fold != fold) continue;
      const Label label = trial.example->has_partner;
      (label == Label::kUnknown ? undeclared : (label == Label::kYes ? coupled : single))
          .Add(Logistic(Dot(balanced, HasPartnerRow(trial))));
    }
  }
  const double gap = coupled.Mean() - single.Mean();
  if (gap <= 0) return assumed;
  const double measured = (undeclared.Mean() - single.Mean()) / gap;
  const double variance =
      (undeclared.VarianceOfMean() + std::pow(measured, 2) * coupled.VarianceOfMean() +
       std::pow(1 - measured, 2) * single.VarianceOfMean()) /
      (gap * gap);

  // Either the undeclared are like those who declare, or all that is known of them is assumed. Each
  // counts by how well it explains the measurement.
  const auto coupled_in_all = static_cast<double>(examples_.Population(Label::kYes));
  const double ratio =
      coupled_in_all / (coupled_in_all + static_cast<double>(examples_.Population(Label::kNo)));
  const Estimate alike{ratio, ratio * (1 - ratio) / declarers};
  const Estimate unlike{assumed, std::pow(kSpreadOfAssumption, 2)};
  const Estimate seen{std::clamp(measured, 0.0, 1.0), variance};
  return std::lerp(seen.MeanWith(unlike), seen.MeanWith(alike),
                   seen.FitWith(alike) / (seen.FitWith(alike) + seen.FitWith(unlike)));
}

double Calibrator::CoupledInAll() const {
  const auto count = [&](Label label) { return static_cast<double>(examples_.Population(label)); };
  const double coupled = count(Label::kYes) + undeclared_share_ * count(Label::kUnknown);
  return std::min(coupled / (count(Label::kYes) + count(Label::kNo) + count(Label::kUnknown)),
                  1 - kLeastShare);
}

v1::Calibration Calibrator::Fit(std::size_t left_out) const {
  std::vector<Trial> couples;
  PartlyLabelled people{.width = HasPartnerNames().size(), .unknown_share = undeclared_share_};
  Choices hits{.width = kAgreementNames.size(), .or_none = true};
  for (const Trial& trial : trials_) {
    if (trial.example->fold == left_out) continue;
    people.Add(HasPartnerRow(trial), trial.example->has_partner);
    if (!trial.example->names_partner) continue;
    couples.push_back(trial);
    hits.AddYesOrNo(trial.agreement, trial.hit);
  }

  v1::Calibration calibration;
  *calibration.mutable_hit() = Named(kAgreementNames, FitLogistic(hits));
  calibration.set_best_hit_rate(BestHitRate(calibration.hit(), couples));
  const double share = for_undeclared_ ? undeclared_share_ : CoupledInAll();
  *calibration.mutable_has_partner() =
      Named(HasPartnerNames(), FitLogistic(people, share, kPullToShare));
  calibration.set_partnered_share(std::round(share * 1e4) / 1e4);
  return calibration;
}

double Calibrator::Loss(std::span<const v1::PartnerPredictor> folds,
                        std::span<const Trial> trials) const {
  // Couples and single people count as they are mixed among those whom verdicts are about.
  const double coupled = CountWith(trials, Label::kYes);
  const double single = CountWith(trials, Label::kNo);
  const double per_coupled = undeclared_share_ * (coupled + single) / coupled;
  const double per_single = (1 - undeclared_share_) * (coupled + single) / single;
  double loss = 0;
  for (const auto& [example, agreement, evidence, hit] : trials) {
    const v1::Calibration& calibration = folds[example->fold].calibration();
    if (example->names_partner) {
      const double chance = ChanceOfAHit(calibration, agreement);
      loss += Surprise(hit ? chance : 1 - chance);
    }
    if (!measures_share_ || example->has_partner == Label::kUnknown) continue;
    const double chance = ChanceOfAPartner(calibration, agreement, Weigh(calibration, evidence));
    loss += example->has_partner == Label::kYes ? per_coupled * Surprise(chance)
                                                : per_single * Surprise(1 - chance);
  }
  return loss;
}

}  // namespace kith
