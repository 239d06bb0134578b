// The report of `kith evaluate` on partners, as Markdown.
#pragma once

#include <string>

#include "study/folds.h"
#include "study/partner/outcomes.h"
#include "study/partner/transitions.h"

namespace kith {

struct PartnerEvaluation {
  // If set, it is tested as it is. If not, models are trained and tested in folds.
  std::shared_ptr<const PartnerModel> model{};
  FoldPlan folds{};
};

// The state must not have seen the labels.
absl::StatusOr<std::string> EvaluatePartners(State& state, const Labels& labels,
                                             const PartnerEvaluation& plan);

std::string DescribeTransitions(Transitions transitions);

}  // namespace kith
