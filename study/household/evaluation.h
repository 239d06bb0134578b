// The report of `kith evaluate` on households, as Markdown.
#pragma once

#include <string>

#include "study/folds.h"
#include "study/household/setting.h"

namespace kith {

struct HouseholdEvaluation {
  HouseholdOptions options{};
  // If set, models are trained and tested in these folds.
  std::optional<FoldPlan> folds{};
  std::shared_ptr<const HouseholdModel> model{};  // if set, it is tested as it is
};

// The state must not have seen the labels.
absl::StatusOr<std::string> EvaluateHouseholds(const State& state, const Labels& labels,
                                               const HouseholdEvaluation& plan);

}  // namespace kith
