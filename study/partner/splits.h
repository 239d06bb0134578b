// Tables of precision@1 for every ranking, by the kind of person or of couple.
#pragma once

#include <span>
#include <string>

#include "study/partner/outcomes.h"

namespace kith {

struct TriedRanking {
  std::string name;
  Outcomes outcomes;
};

// As Markdown: by size of circle, status, time since joining, months together, and each of the
// attributes. Fails if no labelled profile has one of those.
absl::StatusOr<std::string> DescribeSplits(const State& state,
                                           std::span<const TriedRanking> rankings,
                                           std::span<const std::string> attributes);

}  // namespace kith
