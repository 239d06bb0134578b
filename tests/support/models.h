// Partner models made by hand, so that a test knows every probability.
#pragma once

#include "infer/learning/scoring.h"
#include "infer/partner/calibration.h"
#include "infer/partner/model.h"

namespace kith {

// It ranks as the default does, Its probability is the best friend's share, up to `most`, if that
// tie has any dispersion, and otherwise next to nothing.
inline std::shared_ptr<const PartnerModel> ModelThatTrustsShares(double most = 0.99) {
  v1::PartnerModel message = PartnerModel::Default()->message();
  v1::Calibration& calibration = *message.mutable_predictor()->mutable_calibration();
  std::vector<double> weights(HasPartnerNames().size());
  weights[0] = -20;
  weights[std::ranges::find(HasPartnerNames(), "ln_dispersion") - HasPartnerNames().begin()] = 60;
  *calibration.mutable_has_partner() = Named(HasPartnerNames(), weights);
  *calibration.mutable_hit() = Named(kAgreementNames, {0, 1, 0, 0, 0});
  calibration.set_best_hit_rate(most);
  return PartnerModel::From(message).value();
}

}  // namespace kith
