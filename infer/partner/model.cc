#include "infer/partner/model.h"

#include "base/text.h"
#include "infer/learning/scoring.h"
#include "infer/model_file.h"
#include "infer/partner/version1/ranker.h"

namespace kith {
namespace {

constexpr std::string_view kDefaultText =
#include "partners.model.inc"
    ;

bool IsUsable(const v1::PartnerPredictor& predictor) {
  const v1::Calibration& calibration = predictor.calibration();
  return Fits(predictor.first_stage(), TieFeatures::kFirstNames) &&
         (!predictor.has_softmax() || Fits(predictor.softmax(), TieFeatures::kNames)) &&
         (!predictor.has_trees() || Fits(predictor.trees(), TieFeatures::kNames)) &&
         (!predictor.has_calibration() ||
          (Fits(calibration.hit(), kAgreementNames) &&
           Fits(calibration.has_partner(), HasPartnerNames()) && calibration.best_hit_rate() > 0));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const PartnerModel>> PartnerModel::From(v1::PartnerModel message) {
  const char* const origin = message.revision() > 0 ? "learned" : "trained";
  return From(std::move(message), origin);
}

absl::StatusOr<std::shared_ptr<const PartnerModel>> PartnerModel::From(v1::PartnerModel message,
                                                                       std::string_view origin) {
  const bool usable = message.has_predictor() ? IsUsable(message.predictor()) &&
                                                    std::ranges::all_of(message.folds(), IsUsable)
                                              : version1::FeatureSetOf(message).has_value();
  if (!usable) return BadInput("does not fit the features that this Kith computes");
  auto model = std::make_shared<PartnerModel>();
  model->fingerprint_ = StableHash(message.SerializeAsString());
  model->name_ = fmt::format("{}-{:08x}", origin, model->fingerprint_ >> 32);
  model->message_ = std::move(message);
  return model;
}

absl::StatusOr<std::shared_ptr<const PartnerModel>> PartnerModel::Parse(std::string_view text) {
  v1::PartnerModel message;
  KITH_RETURN_IF_ERROR(ParseModelFile(text, message));
  return From(std::move(message));
}

const std::shared_ptr<const PartnerModel>& PartnerModel::Default() {
  static const std::shared_ptr<const PartnerModel> model =
      From(Parse(kDefaultText).value()->message(), "default").value();
  return model;
}

std::string PartnerModel::Describe() const {
  if (!calibrated())
    return fmt::format("the model {}, which ranks and gives no probability", name_);
  std::string text = fmt::format("the model {}, fitted on {}", name_, message_.fitted_on());
  if (message_.has_assumed_share()) {
    text += fmt::format(
        ". Too few say that they are single, so it assumes that {:.0f}% have a partner "
        "(--partnered-share)",
        100 * message_.assumed_share());
  } else if (!is_version1()) {
    text += fmt::format(". It finds that {:.0f}% have a partner",
                        100 * message_.predictor().calibration().partnered_share());
  }
  return text;
}

std::string PartnerModel::ToText() const { return ModelFileText(message_, is_version1() ? 1 : 2); }

}  // namespace kith
