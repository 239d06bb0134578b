#include "study/partner/evaluation.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/log.h"
#include "study/partner/training.h"

namespace kith {
namespace {

using std::chrono::days;

std::string Share(std::size_t part, std::size_t whole) {
  if (whole == 0) return "undefined (0 of 0)";
  return fmt::format("{:.3f} ({} of {})", static_cast<double>(part) / static_cast<double>(whole),
                     part, whole);
}

std::string PrecisionRow(std::string_view name, const Outcomes& outcomes) {
  const Precision precision = PrecisionAtOne(outcomes);
  return fmt::format("| {} | {} | {:.3f} | {:.3f} to {:.3f} |\n", name, precision.egos,
                     precision.mean, precision.low, precision.high);
}

std::string PrecisionHeader(std::string_view name) {
  return fmt::format("\n| {} | Egos | Precision@1 | 95% interval |\n| --- | --- | --- | --- |\n",
                     name);
}

// Ordered by the first number, and named by the text.
using Band = std::pair<std::int64_t, std::string>;

Band BandOf(std::int64_t value, std::initializer_list<std::int64_t> bounds, std::string_view unit) {
  std::int64_t low = 0;
  for (const std::int64_t bound : bounds) {
    if (value < bound) return {low, fmt::format("{} to {} {}", low, bound - 1, unit)};
    low = bound;
  }
  return {low, fmt::format("{} {} or more", low, unit)};
}

class Evaluator {
 public:
  Evaluator(State& state, const Labels& labels)
      : state_(state), labels_(labels), egos_(labels.Egos(state)) {}

  absl::StatusOr<std::string> Report(const PartnerEvaluation& plan) {
    const auto single =
        static_cast<std::size_t>(std::ranges::count_if(egos_, &LabelledEgo::single));
    if (single == egos_.size()) {
      return Failure(
          "no profile of the graph has a known partner: give --couples, or relationship_declared "
          "events");
    }
    text_ = fmt::format(
        "# Partners\n\n{} labelled profiles have a partner, and {} are single. The engine saw no "
        "label.\n",
        egos_.size() - single, single);
    text_ += PrecisionHeader("Ranking") +
             PrecisionRow("chance", TryMeasure(state_, egos_, std::nullopt));
    for (std::size_t i = 0; i < kMeasureNames.size(); ++i) {
      const auto measure = static_cast<Measure>(i);
      const bool counts_interactions =
          measure >= Measure::kInteractions30 && measure <= Measure::kInteractions90;
      if (counts_interactions && state_.facts().interactions().log().empty()) continue;
      ShowProgress(fmt::format("trying {}", NameOf(measure)));
      text_ += PrecisionRow(NameOf(measure), TryMeasure(state_, egos_, measure));
    }
    Outcomes outcomes = TryFixed("the default model", PartnerModel::Default());
    if (plan.model && plan.model != PartnerModel::Default()) {
      outcomes = TryFixed("the given model", plan.model);
    }
    if (!plan.model) {
      KITH_ASSIGN_OR_RETURN(outcomes, CrossValidate(plan));
    }
    text_ += notes_ + "\nThe rest is about the last row's model.\n";
    DescribeSplits(outcomes);
    DescribeVerdicts(outcomes, single);
    return text_;
  }

 private:
  Outcomes TryFixed(std::string_view name, const std::shared_ptr<const PartnerModel>& model) {
    Outcomes outcomes = TryModel(state_, egos_, model);
    text_ += PrecisionRow(name, outcomes);
    if (WasFittedOn(*model, egos_)) {
      notes_ += fmt::format(
          "\nWarning: {} was fitted on some of these labels, which flatters it.\n", name);
    }
    return outcomes;
  }

  // Each ego's fold. A couple goes by its first member's value.
  absl::StatusOr<std::vector<std::size_t>> AssignFolds(const PartnerEvaluation& plan) const {
    std::vector<std::string> keys;
    for (const LabelledEgo& ego : egos_) {
      const bool by_partner =
          ego.partner != kNobody && state_.names()[ego.partner] < state_.names()[ego.id];
      keys.push_back(
          plan.folds.KeyOf(state_.facts().profile(by_partner ? ego.partner : ego.id), ego.couple));
    }
    return plan.folds.Assign(keys, "couple");
  }

  absl::StatusOr<Outcomes> CrossValidate(const PartnerEvaluation& plan) {
    KITH_ASSIGN_OR_RETURN(const std::vector<std::size_t> fold_of, AssignFolds(plan));
    tested_.resize(std::ranges::max(fold_of) + 1);
    std::array<Outcomes, kRankers.size() + 1> outcomes;  // of each ranker, and of the one chosen
    for (std::size_t fold = 0; fold < tested_.size(); ++fold) {
      std::vector<LabelledEgo> training;
      for (std::size_t i = 0; i < egos_.size(); ++i) {
        (fold_of[i] == fold ? tested_[fold] : training).push_back(egos_[i]);
      }
      std::vector<TrainedModel> models;
      std::vector<Outcomes> tries;
      for (const Ranker ranker : kRankers) {
        ShowProgress(fmt::format("fold {} of {}: {}", fold + 1, tested_.size(),
                                 kRankerNames[models.size()]));
        KITH_ASSIGN_OR_RETURN(models.emplace_back(), TrainPartnerModel(state_, training, ranker));
        tries.push_back(TryModel(state_, tested_[fold], models.back().model));
      }
      tries.push_back(tries[BestValue(models)]);
      for (std::size_t i = 0; i < tries.size(); ++i) {
        outcomes[i].insert(outcomes[i].end(), tries[i].begin(), tries[i].end());
      }
    }
    for (std::size_t i = 0; i < kRankers.size(); ++i) {
      text_ += PrecisionRow(fmt::format("trained: {}", kRankerNames[i]), outcomes[i]);
    }
    text_ += PrecisionRow("what `kith train` would choose", outcomes.back());
    notes_ += fmt::format("\nTrained models were tested in {} folds by {}.\n", tested_.size(),
                          plan.folds.Unit("couple"));
    return outcomes.back();
  }

  void DescribeSplit(std::string_view name, const Outcomes& outcomes,
                     const std::function<std::optional<Band>(const LabelledEgo&)>& band_of) {
    std::map<Band, Outcomes> bands;
    for (const Outcome& outcome : outcomes) {
      if (const auto band = outcome.ego->single() ? std::nullopt : band_of(*outcome.ego)) {
        bands[*band].push_back(outcome);
      }
    }
    if (!bands.empty()) text_ += PrecisionHeader(name);
    for (const auto& [band, some] : bands) text_ += PrecisionRow(band.second, some);
  }

  void DescribeSplits(Outcomes outcomes) {
    const auto months_since = [&](std::optional<Time> time) -> std::optional<Band> {
      if (!time) return std::nullopt;
      return BandOf(
          (std::chrono::floor<days>(state_.facts().now()) - std::chrono::floor<days>(*time)) /
              std::chrono::months(1),
          {3, 12, 36}, "months");
    };
    DescribeSplit("Friends", outcomes, [&](const LabelledEgo& ego) {
      return BandOf(state_.graph().lists().degree(ego.id), {10, 20, 50, 200}, "friends");
    });
    DescribeSplit("Status", outcomes, [](const LabelledEgo& ego) {
      return ego.from_table ? std::nullopt
                            : std::optional(Band(ego.spell->status,
                                                 v1::RelationshipStatus_Name(ego.spell->status)));
    });
    DescribeSplit("Time since joining", outcomes, [&](const LabelledEgo& ego) {
      return months_since(state_.facts().profile(ego.id).created_at);
    });
    DescribeSplit("The relationship's age", outcomes,
                  [&](const LabelledEgo& ego) { return months_since(ego.spell->from); });

    std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.ego->single(); });
    std::ranges::stable_sort(outcomes, std::greater(), &Outcome::probability);
    const auto middle = outcomes.begin() + (std::ssize(outcomes) + 1) / 2;
    text_ += PrecisionHeader("By `probability`") +
             PrecisionRow("the surest half", {outcomes.begin(), middle}) +
             PrecisionRow("the rest", {middle, outcomes.end()});
  }

  void DescribeVerdicts(const Outcomes& outcomes, std::size_t single) {
    const auto count = [&](auto condition) {
      return static_cast<std::size_t>(std::ranges::count_if(outcomes, condition));
    };
    const auto missed_housemate = [&](const Outcome& outcome) {
      if (outcome.ego->single() || outcome.right() || outcome.best == kNobody) {
        return std::optional<bool>();
      }
      return labels_.AreHousemates(state_.names()[outcome.ego->id], state_.names()[outcome.best]);
    };
    const std::size_t known =
        count([&](const Outcome& o) { return missed_housemate(o).has_value(); });
    const std::size_t right = count([](const Outcome& o) { return o.named && o.right(); });
    text_ += fmt::format(
        "\n- Misses that are housemates: {}\n",
        known == 0
            ? "unknown without --households"
            : Share(count([&](const Outcome& o) { return missed_housemate(o) == true; }), known));
    text_ += fmt::format("- People with a partner who get the right `partner` verdict: {}\n",
                         Share(right, outcomes.size() - single));
    text_ += fmt::format("- `partner` verdicts that are right: {}\n",
                         Share(right, count([](const Outcome& o) { return o.named; })));
    if (single == 0) {
      text_ += "\nNo label says who is single, so `probability` is not calibrated on this data.\n";
      return;
    }
    const std::vector<CalibrationBin> bins = Calibration(outcomes);
    text_ += fmt::format(
        "- Single people who get a `partner` verdict: {}\n",
        Share(count([](const Outcome& o) { return o.named && o.ego->single(); }), single));
    text_ += fmt::format(
        "- Calibration error: {:.3f}\n\n| Probability said | Egos | Share right |\n| --- | --- | "
        "--- |\n",
        CalibrationError(bins));
    for (const CalibrationBin& bin : bins) {
      if (bin.egos > 0) {
        text_ += fmt::format("| {:.3f} | {} | {:.3f} |\n", bin.said, bin.egos, bin.happened);
      }
    }
  }

  State& state_;
  const Labels& labels_;
  std::vector<LabelledEgo> egos_;
  std::vector<std::vector<LabelledEgo>> tested_;  // by fold; outcomes point into it
  std::string text_, notes_;
};

}  // namespace

absl::StatusOr<std::string> EvaluatePartners(State& state, const Labels& labels,
                                             const PartnerEvaluation& plan) {
  return Evaluator(state, labels).Report(plan);
}

std::string DescribeTransitions(Transitions transitions) {
  std::string text =
      "| Transition | Recall | Precision | Median delay |\n| --- | --- | --- | --- |\n";
  for (const auto& [name, score] : {std::pair{"A relationship begins", &transitions.beginnings},
                                    {"A relationship ends", &transitions.endings}}) {
    std::ranges::sort(score->delays);
    text += fmt::format(
        "| {} | {} | {} | {} |\n", name, Share(score->delays.size(), score->declared),
        Share(score->right, score->said),
        score->delays.empty()
            ? "undefined"
            : fmt::format("{} days", score->delays[score->delays.size() / 2] / days(1)));
  }
  return text + fmt::format(
                    "\nRelationships that ended within 60 days, by recursive dispersion:\n\n"
                    "- The partner ranked first: {}\n- The partner did not: {}\n\n"
                    "That is an association in a population, and no forecast for one couple.\n",
                    Share(transitions.singled_out.ended, transitions.singled_out.couples),
                    Share(transitions.not_singled_out.ended, transitions.not_singled_out.couples));
}

}  // namespace kith
