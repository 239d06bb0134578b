// Fits partner models to the declarations in a sample.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "infer/models.h"
#include "infer/partner/model.h"
#include "infer/partner/sample.h"

namespace kith {

// The first stage alone, or with one of two second stages.
enum class Ranker : std::uint8_t { kLive, kSoftmax, kTrees };
inline constexpr std::array kRankers = {Ranker::kLive, Ranker::kSoftmax, Ranker::kTrees};
inline constexpr std::array<const char*, 3> kRankerNames = {"live", "softmax", "trees"};

struct TrainingOptions {
  std::optional<Ranker> ranker{};  // unset, the better of the first two
  double partnered_share = kDefaultPartneredShare;
  bool calibrates = true;
};

struct TrainedModel {
  std::shared_ptr<const PartnerModel> model;
  Ranker ranker;
  double held_out_loss;  // of the ranking, for each person with a partner
};

// Fails if there are too few couples who are friends.
absl::StatusOr<TrainedModel> TrainPartnerModel(const PartnerSample& sample,
                                               const TrainingOptions& options);

// The model to replace `incumbent`, which is the last that this returned, or null. Null if there
// are too few couples, or if the new fit is no better on people whom neither had seen.
std::shared_ptr<const PartnerModel> LearnPartnerModel(const PartnerSample& sample,
                                                      const PartnerModel* incumbent,
                                                      double partnered_share);

// Whether the model rests on an assumed share of people with a partner, and not on this one.
bool AssumesOtherShare(const PartnerModel& model, double partnered_share);

}  // namespace kith
