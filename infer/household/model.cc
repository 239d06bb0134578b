#include "infer/household/model.h"

#include "base/text.h"
#include "infer/learning/scoring.h"
#include "infer/model_file.h"
#include "infer/spectral/spectrum.h"

namespace kith {
namespace {

std::size_t PlaceOf(const v1::HouseholdModel::Column& column) {
  return std::ranges::find(kAttributeTypeNames, column.type()) - kAttributeTypeNames.begin();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const HouseholdModel>> HouseholdModel::From(
    v1::HouseholdModel message) {
  const auto has_type = [](const auto& column) {
    return PlaceOf(column) < kAttributeTypeNames.size();
  };
  const v1::Linear& regression = message.regression();
  if (regression.inputs().empty() || !IsSound(regression) || !(std::abs(message.offset()) < 100) ||
      (message.has_trees() && !Fits(message.trees(), regression.inputs())) ||
      message.eigenvectors() > kMostEigenpairs ||
      !std::ranges::all_of(message.columns(), has_type)) {
    return BadInput("is not a household model that this Kith can apply");
  }
  auto model = std::make_shared<HouseholdModel>();
  model->fingerprint_ = StableHash(message.SerializeAsString());
  model->message_ = std::move(message);
  return model;
}

absl::StatusOr<std::shared_ptr<const HouseholdModel>> HouseholdModel::Parse(std::string_view text) {
  v1::HouseholdModel message;
  KITH_RETURN_IF_ERROR(ParseModelFile(text, message));
  return From(std::move(message));
}

std::string HouseholdModel::ToText() const { return ModelFileText(message_); }

double HouseholdModel::LogOdds(std::span<const float> row) const {
  const double first = Dot(message_.regression(), row);
  const bool to_trees = message_.has_trees() && IsInDoubt(first);
  return message_.offset() + (to_trees ? (first + SumOfTrees(message_.trees(), row)) / 2 : first);
}

AttributeTypes HouseholdModel::types() const {
  AttributeTypes types;
  for (const auto& column : message_.columns()) {
    types[column.name()] = static_cast<AttributeType>(PlaceOf(column));
  }
  return types;
}

}  // namespace kith
