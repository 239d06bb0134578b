#include "infer/partner/model.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "infer/model_file.h"
#include "infer/partner/live_features.h"

namespace kith {
namespace {

constexpr std::string_view kDefaultText =
#include "partners.model.inc"
    ;

template <class Numbers>
bool AllModest(const Numbers& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::abs(number) < 1e9; });
}

template <class Names>
bool Fits(const v1::Linear& linear, const Names& names) {
  return std::ranges::equal(linear.inputs(), names) &&
         linear.weights_size() == linear.inputs_size() && AllModest(linear.weights());
}

bool Fits(const v1::Forest& forest, const std::vector<std::string>& names) {
  const auto nodes = static_cast<std::uint32_t>(forest.below_size());
  if (!std::ranges::equal(forest.inputs(), names) || forest.input_size() != forest.below_size() ||
      forest.value_size() != forest.below_size() || !AllModest(forest.value())) {
    return false;
  }
  for (std::uint32_t node = 0; const std::uint32_t below : forest.below()) {
    if (below != 0 && (below <= node || below >= nodes - 1)) return false;  // so each walk ends
    ++node;
  }
  return std::ranges::all_of(forest.roots(), [&](std::uint32_t root) { return root < nodes; }) &&
         std::ranges::all_of(forest.input(),
                             [&](std::uint32_t input) { return input < names.size(); });
}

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
  if (message_.has_softmax()) return Dot(message_.softmax(), row);
  const v1::Forest& forest = message_.trees();
  const std::uint32_t* const below = forest.below().data();
  const std::uint32_t* const input = forest.input().data();
  const float* const value = forest.value().data();
  double sum = 0;
  for (std::uint32_t node : forest.roots()) {
    while (below[node] != 0) node = below[node] + (row[input[node]] < value[node] ? 0 : 1);
    sum += value[node];
  }
  return sum;
}

}  // namespace kith
