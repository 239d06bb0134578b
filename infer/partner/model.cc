#include "infer/partner/model.h"

#include "base/text.h"
#include "infer/model_file.h"
#include "infer/partner/live_features.h"

namespace kith {
namespace {

constexpr std::string_view kDefaultText =
#include "partners.model.inc"
    ;

}  // namespace

absl::StatusOr<std::shared_ptr<const PartnerModel>> PartnerModel::From(v1::PartnerModel message) {
  auto model = std::make_shared<PartnerModel>();
  const bool live = Fits(message.softmax(), FeatureNames(FeatureSet::kLive));
  const std::vector<std::string>& full = FeatureNames(FeatureSet::kFull);
  if (!(live || Fits(message.softmax(), full) || Fits(message.trees(), full)) ||
      !Fits(message.has_partner(), LiveFeatures::kEgoNames) ||
      !Fits(message.calibration(), kCalibrationNames)) {
    return BadInput("does not fit the features that this Kith computes");
  }
  model->features_ = live ? FeatureSet::kLive : FeatureSet::kFull;
  model->fingerprint_ = StableHash(message.SerializeAsString());
  model->message_ = std::move(message);
  return model;
}

absl::StatusOr<std::shared_ptr<const PartnerModel>> PartnerModel::Parse(std::string_view text) {
  v1::PartnerModel message;
  KITH_RETURN_IF_ERROR(ParseModelFile(text, message));
  return From(std::move(message));
}

const std::shared_ptr<const PartnerModel>& PartnerModel::Default() {
  static const std::shared_ptr<const PartnerModel> model = Parse(kDefaultText).value();
  return model;
}

std::string PartnerModel::ToText() const { return ModelFileText(message_); }

double PartnerModel::Score(std::span<const float> row) const {
  return message_.has_softmax() ? Dot(message_.softmax(), row) : SumOfTrees(message_.trees(), row);
}

}  // namespace kith
