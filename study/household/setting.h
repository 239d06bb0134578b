// A network with its known households beside it, for training and testing.
#pragma once

#include "infer/household/training.h"
#include "study/labels.h"

namespace kith {

struct HouseholdOptions {
  // With the types and the eigenvectors of a model, or with none of the latter for no model.
  HouseholdOptions For(const HouseholdModel* model) const;

  AttributeTypes types{};
  std::size_t eigenvectors = 16;
};

class HouseholdSetting {
 public:
  // The state must not have seen the labels.
  HouseholdSetting(const State& state, const Labels& labels, const HouseholdOptions& options);

  // Everyone's household as `kith run` would find it: under the model, or with no labels.
  HouseholdLabels Predict(std::shared_ptr<const HouseholdModel> model);
  absl::StatusOr<std::vector<HouseholdCandidate>> Train(const HouseholdLabels& labels) const;
  // Such as "address (category), age (number)".
  std::string DescribeColumns() const;

  Scene scene() const { return {population_, state_.graph().lists()}; }
  const HouseholdScorer& scorer() const { return scorer_; }
  const HouseholdLabels& labels() const { return labels_; }
  // Those with a label, shuffled.
  std::span<const ProfileId> labelled() const { return labelled_; }

 private:
  const State& state_;
  Population population_;
  HouseholdScorer scorer_;
  std::size_t eigenvectors_ = 0;  // behind the spectral feature
  HouseholdLabels labels_;
  std::vector<ProfileId> labelled_;
};

}  // namespace kith
