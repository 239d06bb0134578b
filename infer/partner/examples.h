// The people that a partner model is fitted to and tested on, each with a fold.
#pragma once

#include <span>
#include <vector>

#include "infer/learning/choices.h"
#include "infer/partner/calibration.h"
#include "infer/partner/sample.h"

namespace kith {

// A couple's fold never changes, so an old model can still be tested on those that it left out.
inline constexpr std::size_t kFolds = 4;

struct Example {
  ProfileId id;
  std::size_t fold;
  Label has_partner;
  bool names_partner;
  Slot partner;  // kNoSlot unless that is a friend
};

// What one predictor makes of one example.
struct Trial {
  const Example* example;
  Agreement agreement;
  TieEvidence evidence;
  bool hit;
};

class Examples {
 public:
  // Takes those who have declared, and some who have not; of a very large network, only a part of
  // each. The sample must outlive it.
  explicit Examples(const PartnerSample& sample);

  std::span<const Example> all() const { return examples_; }
  // Those whose partner is a friend.
  std::span<const Example> couples() const { return couples_; }
  // How many the whole network has, of those who could be examples.
  std::size_t Population(Label has_partner) const {
    return population_[static_cast<std::size_t>(has_partner)];
  }

  Ego EgoOf(ProfileId id) const { return EgoOf(id, sample_); }
  // Tries each example that has a candidate, under the predictor of its fold.
  std::vector<Trial> Try(std::span<const v1::PartnerPredictor> folds, bool undeclared_too);

 private:
  Ego EgoOf(ProfileId id, const People& people) const;
  void CountCircles(std::vector<ProfileId> ids);

  const PartnerSample& sample_;
  std::vector<Example> examples_, couples_;
  std::array<std::size_t, 3> population_{};
  absl::flat_hash_map<ProfileId, Circle> circles_;
};

}  // namespace kith
