#include "study/partner/evaluation.h"

#include <algorithm>
#include <functional>

#include "base/log.h"
#include "infer/partner/training.h"
#include "study/partner/splits.h"

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

std::string PrecisionRow(std::string_view name, const Outcomes& outcomes) {
  const Precision precision = PrecisionAtOne(outcomes);
  return fmt::format("| {} | {} | {:.3f} | {:.3f} to {:.3f} |\n", name, precision.egos,
                     precision.mean, precision.low, precision.high);
}

std::string PrecisionHeader(std::string_view name) {
  return fmt::format("\n| {} | Egos | Precision@1 | 95% interval |\n| --- | --- | --- | --- |\n",
                     name);
}

std::string DescribeConfidence(Outcomes outcomes) {
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.ego->single(); });
  std::ranges::stable_sort(outcomes, std::greater(), &Outcome::confidence);
  const auto middle = outcomes.begin() + (std::ssize(outcomes) + 1) / 2;
  return PrecisionHeader("By confidence") +
         PrecisionRow("the surest half", {outcomes.begin(), middle}) +
         PrecisionRow("the rest", {middle, outcomes.end()});
}

std::string DescribeCalibration(const v1::Scorecard& scorecard, bool any_single) {
  if (!CalibrationError(scorecard)) return "\nThis model only ranks, and gives no `probability`.\n";
  std::string text =
      any_single ? fmt::format("- Calibration error: {:.3f}\n", *CalibrationError(scorecard))
                 : "\nNo label says who is single. So each share below is of people who have a "
                   "partner, and is the most that its probability could deserve.\n";
  text += "\n| Probability said | Egos | Share right |\n| --- | --- | --- |\n";
  for (const v1::Scorecard::Band& band : scorecard.bands()) {
    if (band.declarations() == 0) continue;
    const auto egos = static_cast<double>(band.declarations());
    text += fmt::format("| {:.3f} | {} | {:.3f} |\n", band.said() / egos, band.declarations(),
                        static_cast<double>(band.right()) / egos);
  }
  return text;
}

class Evaluator {
 public:
  Evaluator(State& state, const Labels& labels, const PartnerEvaluation& plan)
      : state_(state),
        labels_(labels),
        plan_(plan),
        egos_(labels.Egos(state)),
        single_(std::ranges::count_if(egos_, &LabelledEgo::single)) {}

  absl::StatusOr<std::string> Report() {
    if (single_ == egos_.size()) {
      return Failure(
          "no profile of the graph has a known partner: give --couples, or relationship_declared "
          "events");
    }
    TryMeasures();
    // A misspelt attribute is refused before the long part.
    KITH_RETURN_IF_ERROR(
        DescribeSplits(state_, std::span(tried_).first(1), plan_.split_by).status());
    TryFixed("the default model", PartnerModel::Default());
    if (!plan_.model) {
      KITH_RETURN_IF_ERROR(CrossValidate());
    } else if (plan_.model != PartnerModel::Default()) {
      TryFixed("the given model", plan_.model);
    }

    std::string text = fmt::format(
        "# Partners\n\n{} labelled profiles have a partner, and {} are single. The engine saw no "
        "label.\n{}",
        egos_.size() - single_, single_, PrecisionHeader("Ranking"));
    for (const auto& [name, outcomes] : tried_) text += PrecisionRow(name, outcomes);
    KITH_ASSIGN_OR_RETURN(const std::string splits, DescribeSplits(state_, tried_, plan_.split_by));
    const Outcomes& last = tried_.back().outcomes;
    return text + notes_ + "\n## Verdicts\n\nThese are the last row's.\n" +
           DescribeConfidence(last) + DescribeVerdicts(last) +
           DescribeCalibration(ScorecardOf(last), single_ > 0) + "\n## Precision@1, split\n" +
           splits;
  }

 private:
  void TryMeasures() {
    tried_.push_back({"chance", TryMeasure(state_, egos_, std::nullopt)});
    for (std::size_t i = 0; i < kMeasureNames.size(); ++i) {
      const auto measure = static_cast<Measure>(i);
      if (CountsInteractions(measure) && !AnyHas(measure)) continue;
      ShowProgress(
          fmt::format("trying measure {} of {}: {}", i + 1, kMeasureNames.size(), NameOf(measure)));
      tried_.push_back({std::string(NameOf(measure)), TryMeasure(state_, egos_, measure)});
    }
  }

  bool AnyHas(Measure measure) const {
    return std::ranges::any_of(egos_, [&](const LabelledEgo& ego) {
      return std::ranges::any_of(TieMeasures(state_, ego.id)[measure],
                                 [](double x) { return x > 0; });
    });
  }

  void TryFixed(const std::string& name, const std::shared_ptr<const PartnerModel>& model) {
    tried_.push_back({name, TryModel(state_, egos_, model)});
    if (WasFittedOn(*model, egos_)) {
      notes_ += fmt::format(
          "\nWarning: {} was fitted on some of these labels, which flatters it.\n", name);
    }
  }

  // Each ego's fold. A couple goes by its first member's value.
  absl::StatusOr<std::vector<std::size_t>> AssignFolds() const {
    std::vector<std::string> keys;
    for (const LabelledEgo& ego : egos_) {
      const bool by_partner =
          ego.partner != kNobody && state_.names()[ego.partner] < state_.names()[ego.id];
      keys.push_back(
          plan_.folds.KeyOf(state_.facts().profile(by_partner ? ego.partner : ego.id), ego.couple));
    }
    return plan_.folds.Assign(keys, "couple");
  }

  absl::Status CrossValidate() {
    KITH_ASSIGN_OR_RETURN(const std::vector<std::size_t> fold_of, AssignFolds());
    tested_.resize(std::ranges::max(fold_of) + 1);
    std::vector<TrainingOptions> ways;
    for (const Ranker ranker : kRankers) {
      tried_.push_back({fmt::format("trained: {}", kRankerNames[ways.size()]), {}});
      ways.push_back({.ranker = ranker, .calibrates = false});
    }
    tried_.push_back({"what `kith train` would choose", {}});
    ways.push_back({.partnered_share = plan_.partnered_share});
    const std::span<TriedRanking> rows = std::span(tried_).last(ways.size());

    for (std::size_t fold = 0; fold < tested_.size(); ++fold) {
      std::vector<LabelledEgo> training;
      for (std::size_t i = 0; i < egos_.size(); ++i) {
        (fold_of[i] == fold ? tested_[fold] : training).push_back(egos_[i]);
      }
      const PartnerSample sample = SampleOf(state_, training);
      for (std::size_t way = 0; way < ways.size(); ++way) {
        ShowProgress(fmt::format("fold {} of {}: {}", fold + 1, tested_.size(), rows[way].name));
        KITH_ASSIGN_OR_RETURN(const TrainedModel trained, TrainPartnerModel(sample, ways[way]));
        std::ranges::copy(TryModel(state_, tested_[fold], trained.model),
                          std::back_inserter(rows[way].outcomes));
      }
    }
    notes_ += fmt::format("\nTrained models were tested in {} folds by {}.\n", tested_.size(),
                          plan_.folds.Unit("couple"));
    return absl::OkStatus();
  }

  std::string DescribeVerdicts(const Outcomes& outcomes) const {
    const auto count = [&](auto condition) {
      return static_cast<std::size_t>(std::ranges::count_if(outcomes, condition));
    };
    const auto missed_housemate = [&](const Outcome& outcome) {
      const ProfileId best = outcome.verdict.candidate;
      if (outcome.ego->single() || outcome.right() || best == kNobody) return std::optional<bool>();
      return labels_.AreHousemates(state_.names()[outcome.ego->id], state_.names()[best]);
    };
    const std::size_t known =
        count([&](const Outcome& o) { return missed_housemate(o).has_value(); });
    std::string text = fmt::format(
        "\n- Misses that are housemates: {}\n",
        known == 0
            ? "unknown without --households"
            : Share(count([&](const Outcome& o) { return missed_housemate(o) == true; }), known));
    for (const Kind::Verdict verdict : {Kind::closest, Kind::partner}) {
      const auto says = [&](const Outcome& o) { return o.verdict.verdict == verdict; };
      const std::size_t right = count([&](const Outcome& o) { return says(o) && o.right(); });
      const std::string& name = Kind::Verdict_Name(verdict);
      text += fmt::format("- People with a partner who get the right `{}` verdict: {}\n", name,
                          Share(right, outcomes.size() - single_));
      text += fmt::format("- `{}` verdicts that {}: {}\n", name,
                          verdict == Kind::partner ? "are right" : "name the partner",
                          Share(right, count(says)));
      if (single_ == 0) continue;
      text += fmt::format(
          "- Single people who get a `{}` verdict: {}\n", name,
          Share(count([&](const Outcome& o) { return says(o) && o.ego->single(); }), single_));
    }
    return text;
  }

  State& state_;
  const Labels& labels_;
  const PartnerEvaluation& plan_;
  std::vector<LabelledEgo> egos_;
  std::size_t single_;
  std::vector<std::vector<LabelledEgo>> tested_;  // by fold; outcomes point into it
  std::vector<TriedRanking> tried_;
  std::string notes_;
};

}  // namespace

absl::StatusOr<std::string> EvaluatePartners(State& state, const Labels& labels,
                                             const PartnerEvaluation& plan) {
  return Evaluator(state, labels, plan).Report();
}

}  // namespace kith
