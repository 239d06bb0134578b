// Fits partner models to labels.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

#include "infer/partner/model.h"
#include "study/labels.h"

namespace kith {

// From the cheapest to run to the dearest.
enum class Ranker : std::uint8_t { kLive, kSoftmax, kTrees };
inline constexpr std::array kRankers = {Ranker::kLive, Ranker::kSoftmax, Ranker::kTrees};
inline constexpr std::array<const char*, 3> kRankerNames = {"live", "softmax", "trees"};

struct TrainedModel {
  std::shared_ptr<const PartnerModel> model;
  double held_out_loss;  // per ego, on a quarter of the labels that a first fit did not see
};

// Fails if there are too few couples who are friends.
absl::StatusOr<TrainedModel> TrainPartnerModel(State& state, std::span<const LabelledEgo> egos,
                                               Ranker ranker);

// Of models in the order of kRankers, the first that no dearer one beats by enough to earn its
// cost.
std::size_t BestValue(std::span<const TrainedModel> models);

// Whether the model was fitted on a noticeable part of these labels.
bool WasFittedOn(const PartnerModel& model, std::span<const LabelledEgo> egos);

}  // namespace kith
