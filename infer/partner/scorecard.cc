#include "infer/partner/scorecard.h"

#include <algorithm>
#include <cmath>

namespace kith {
namespace {

constexpr int kBands = 10;

std::optional<double> Mean(double sum, std::uint64_t count) {
  return count == 0 ? std::nullopt : std::optional(sum / static_cast<double>(count));
}

}  // namespace

void Score(const PartnerVerdict& predicted, ProfileId declared, v1::Scorecard& scorecard) {
  const int right = declared != kNobody && predicted.candidate == declared ? 1 : 0;
  if (declared != kNobody) {
    scorecard.set_partners_declared(scorecard.partners_declared() + 1);
    scorecard.set_ranked_first(scorecard.ranked_first() + right);
  }
  if (predicted.verdict == v1::PartnerVerdict::partner) {
    scorecard.set_verdicts_tested(scorecard.verdicts_tested() + 1);
    scorecard.set_verdicts_right(scorecard.verdicts_right() + right);
  }
  if (!predicted.probability) return;
  while (scorecard.bands_size() < kBands) scorecard.add_bands();
  v1::Scorecard::Band& band = *scorecard.mutable_bands(
      std::clamp(static_cast<int>(*predicted.probability * kBands), 0, kBands - 1));
  band.set_declarations(band.declarations() + 1);
  band.set_said(band.said() + *predicted.probability);
  band.set_right(band.right() + right);
}

std::optional<double> PrecisionAtOne(const v1::Scorecard& scorecard) {
  return Mean(static_cast<double>(scorecard.ranked_first()), scorecard.partners_declared());
}

std::optional<double> VerdictPrecision(const v1::Scorecard& scorecard) {
  return Mean(static_cast<double>(scorecard.verdicts_right()), scorecard.verdicts_tested());
}

std::optional<double> CalibrationError(const v1::Scorecard& scorecard) {
  double gaps = 0;
  std::uint64_t declarations = 0;
  for (const v1::Scorecard::Band& band : scorecard.bands()) {
    gaps += std::abs(band.said() - static_cast<double>(band.right()));
    declarations += band.declarations();
  }
  return Mean(gaps, declarations);
}

}  // namespace kith
