// A check on partner predictions that needs no labels. Most couples are of mixed sex, so predicted
// pairs that seldom are cannot all be couples. It is for totals only: no ranker reads sex.
#pragma once

#include <optional>
#include <string>

#include "infer/partner/model.h"
#include "state/state.h"

namespace kith {

// As Markdown. Nullopt unless friends have a `sex` or a `gender`.
std::optional<std::string> DescribeMixing(State& state,
                                          const std::shared_ptr<const PartnerModel>& model);

}  // namespace kith
