#include "infer/pattern/model.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "infer/model_file.h"

namespace kith {
namespace {

bool IsModest(double number) { return std::abs(number) < 1e18; }

bool IsSound(const v1::PatternModel& message) {
  if (message.clusters().empty()) return false;
  const auto is_point = [&](const auto& numbers) {
    return numbers.size() == message.clusters(0).centre_size() &&
           std::ranges::all_of(numbers, IsModest);
  };
  return std::ranges::all_of(message.features(),
                             [&](const v1::PatternModel::Feature& feature) {
                               return std::ranges::count(kEgoFeatureNames, feature.name()) == 1 &&
                                      IsModest(feature.min()) && IsModest(feature.max()) &&
                                      IsModest(feature.mean()) && is_point(feature.loadings());
                             }) &&
         std::ranges::all_of(message.clusters(), [&](const v1::PatternModel::Cluster& cluster) {
           return v1::PatternVerdict::Pattern_IsValid(cluster.pattern()) &&
                  is_point(cluster.centre());
         });
}

}  // namespace

double Scaled(double value, double min, double max) {
  return max > min ? std::clamp((value - min) / (max - min), 0.0, 1.0) : 0;
}

absl::StatusOr<std::shared_ptr<const PatternModel>> PatternModel::From(v1::PatternModel message) {
  if (!IsSound(message)) return BadInput("does not fit the features that this Kith computes");
  auto model = std::make_shared<PatternModel>();
  for (const auto& feature : message.features()) {
    model->features_.push_back(static_cast<EgoFeature>(
        std::ranges::find(kEgoFeatureNames, feature.name()) - kEgoFeatureNames.begin()));
  }
  std::array<int, v1::PatternVerdict::Pattern_ARRAYSIZE> uses{};
  for (const auto& cluster : message.clusters()) {
    const std::string& name = v1::PatternVerdict::Pattern_Name(cluster.pattern());
    const int use = ++uses[cluster.pattern()];
    model->names_.push_back(use == 1 ? name : fmt::format("{}_{}", name, use));
  }
  model->fingerprint_ = StableHash(message.SerializeAsString());
  model->message_ = std::move(message);
  return model;
}

absl::StatusOr<std::shared_ptr<const PatternModel>> PatternModel::Parse(std::string_view text) {
  v1::PatternModel message;
  KITH_RETURN_IF_ERROR(ParseModelFile(text, message));
  return From(std::move(message));
}

std::string PatternModel::ToText() const { return ModelFileText(message_); }

bool PatternModel::live() const { return std::ranges::all_of(features_, IsOneHop); }

std::vector<double> PatternModel::Distances(const EgoFeatures& features) const {
  std::vector<double> point(message_.clusters(0).centre_size());
  for (std::size_t i = 0; const auto& feature : message_.features()) {
    const double centred =
        Scaled(features[features_[i++]], feature.min(), feature.max()) - feature.mean();
    for (int axis = 0; double& sum : point) sum += centred * feature.loadings(axis++);
  }
  std::vector<double> distances;
  for (const auto& cluster : message_.clusters()) {
    double squares = 0;
    for (int axis = 0; const double place : point)
      squares += std::pow(place - cluster.centre(axis++), 2);
    distances.push_back(std::sqrt(squares));
  }
  return distances;
}

}  // namespace kith
