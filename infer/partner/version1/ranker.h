// Applies a model file of format 1, with the features that it was fitted to. Those of its `softmax`
// and `trees` rankers read every friend's circle, which makes them a hundred times dearer to serve.
#pragma once

#include "infer/partner/calibration.h"
#include "infer/partner/version1/features.h"

namespace kith::version1 {

// Nullopt if the message does not fit either.
std::optional<FeatureSet> FeatureSetOf(const v1::PartnerModel& model);

class Ranker {
 public:
  // Both must outlive it, and the model must fit.
  Ranker(State& state, const v1::PartnerModel& model)
      : state_(state), model_(model), set_(*FeatureSetOf(model)), features_(state) {}

  bool reads_other_circles() const { return set_ == FeatureSet::kFull; }
  // The profile's circle has changed.
  void Forget(ProfileId id) { features_.Forget(id); }
  // Tracks and readies all that these egos' scores read.
  void Prepare(std::span<const ProfileId> egos);

  std::vector<float> Scores(ProfileId ego) const;
  // Its `chance` takes in whether the ego has a partner at all.
  Ranking Rank(const Ego& ego) const;
  double Probability(const Candidate& candidate, const Agreement& agreement) const;

 private:
  State& state_;
  const v1::PartnerModel& model_;
  FeatureSet set_;
  Features features_;
};

}  // namespace kith::version1
