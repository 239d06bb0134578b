// All that one fit knows about households. It gives the chance that two profiles share one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "infer/household/features.h"

namespace kith {

class HouseholdModel;

struct Link {
  ProfileId other;
  double probability;
};

struct Evidence {
  std::string feature;
  double weight;  // in log odds
};

// Const methods are safe to call from many threads.
class HouseholdScorer {
 public:
  // Learns what it can without labels. With labels, friends alone can tell a household, so
  // `with_blanks` compares profiles of which nothing else is known.
  HouseholdScorer(const Scene& scene, const AttributeTypes& types, bool with_blanks);

  void Use(EvenSimilarity spectral) { spectral_ = std::move(spectral); }
  // Null leaves the weights of evidence to decide.
  void Use(std::shared_ptr<const HouseholdModel> model);
  // How many of the model's attributes no profile has.
  std::size_t missing_columns() const;

  double Probability(const Comparison& pair) const;
  // To those of `others` that are worth keeping.
  std::vector<Link> Links(const Scene& scene, ProfileId id,
                          std::span<const ProfileId> others) const;
  // One entry for each thing that is known of both.
  std::vector<Evidence> Explain(const Comparison& pair) const;

  void Features(const Comparison& pair, std::vector<float>& row) const {
    PairFeatures(pair, roster_.columns(), weights_, spectral_, row);
  }
  const Weights& weights() const { return weights_; }
  const EvenSimilarity& spectral() const { return spectral_; }
  const Roster& roster() const { return roster_; }
  Roster& mutable_roster() { return roster_; }

 private:
  HouseholdScorer(const Scene& scene, const AttributeTypes& types, bool with_blanks,
                  const std::vector<ProfileId>& people);
  double ModelLogOdds(const Comparison& pair) const;

  Roster roster_;
  Weights weights_;
  EvenSimilarity spectral_;
  std::shared_ptr<const HouseholdModel> model_;
  std::vector<std::size_t> sources_;  // where each of its inputs stands in our rows, or past them
};

}  // namespace kith
