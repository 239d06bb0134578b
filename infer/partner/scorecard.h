// Scores predictions against what people then declared.
#pragma once

#include <optional>

#include "infer/partner/verdict.h"

namespace kith {

// `declared` is the partner, or kNobody for `single`.
void Score(const PartnerVerdict& predicted, ProfileId declared, v1::Scorecard& scorecard);

// Each is nullopt until a declaration has tested it.
std::optional<double> PrecisionAtOne(const v1::Scorecard& scorecard);
std::optional<double> VerdictPrecision(const v1::Scorecard& scorecard);
// The mean gap between what was said and what happened, band by band.
std::optional<double> CalibrationError(const v1::Scorecard& scorecard);

}  // namespace kith
