// The protocol of Dünker and Kunegis (2015): a logistic regression on their features, over as many
// random pairs as pairs of housemates. A random pair is easy to tell, so its AUC flatters.
#pragma once

#include <string>
#include <vector>

#include "infer/household/training.h"

namespace kith {

struct BalancedResult {
  struct Feature {
    std::string name;
    double auc;
    double weight;  // of one standard deviation
  };

  std::size_t pairs = 0;  // of each class, in the test
  std::vector<Feature> features;
  double auc = 0.5;
};

// Trains on half of the households, and tests on the rest. `labelled` must be shuffled. Nullopt if
// either half has no housemates.
std::optional<BalancedResult> TryBalanced(const Scene& scene, const HouseholdScorer& scorer,
                                          const HouseholdLabels& labels,
                                          std::span<const ProfileId> labelled);

}  // namespace kith
