// The report of `kith evaluate` on partners, as Markdown.
#pragma once

#include <string>

#include "infer/models.h"
#include "study/folds.h"
#include "study/labels.h"

namespace kith {

struct PartnerEvaluation {
  // If set, it is tested as it is. If not, models are trained and tested in folds.
  std::shared_ptr<const PartnerModel> model{};
  FoldPlan folds{};
  double partnered_share = kDefaultPartneredShare;
  std::vector<std::string> split_by{};  // attributes
};

// The state must not have seen the labels.
absl::StatusOr<std::string> EvaluatePartners(State& state, const Labels& labels,
                                             const PartnerEvaluation& plan);

}  // namespace kith
