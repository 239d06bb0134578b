// The report of `kith evaluate` on partners, as Markdown.
#pragma once

#include <string>

#include "study/partner/outcomes.h"
#include "study/partner/transitions.h"

namespace kith {

struct PartnerEvaluation {
  // If set, it is tested as it is. If not, models are trained and tested in folds.
  std::shared_ptr<const PartnerModel> model{};
  // The attribute whose values are never split between folds. If empty, only couples are not.
  std::string fold_by{};
  std::size_t folds = 5;
};

// The state must not have seen the labels.
absl::StatusOr<std::string> EvaluatePartners(State& state, const Labels& labels,
                                             const PartnerEvaluation& plan);

std::string DescribeTransitions(Transitions transitions);

}  // namespace kith
