// Fits household models to labels.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "infer/household/model.h"
#include "infer/household/scorer.h"
#include "infer/learning/label_sketch.h"

namespace kith {

// By ProfileId: equal for housemates, and 0 where unknown.
using HouseholdLabels = std::vector<std::uint64_t>;

HouseholdLabels DeclaredHouseholds(const Population& population);
// Fewer would teach less than the data does alone.
bool AreEnoughToTrain(const HouseholdLabels& labels);
LabelSketch SketchOf(const Population& population, const HouseholdLabels& labels);

struct HouseholdCandidate {
  std::string name;
  std::shared_ptr<const HouseholdModel> model;
  double held_out_loss;  // per pair, on a quarter of the households that a first fit did not see
};

// The regression and the trees, and then both again with the spectral feature, if the scorer has
// one from that many `eigenvectors`.
absl::StatusOr<std::vector<HouseholdCandidate>> TrainHouseholdModels(const Scene& scene,
                                                                     const HouseholdScorer& scorer,
                                                                     const HouseholdLabels& labels,
                                                                     std::size_t eigenvectors);

// The one with the least loss. The spectral feature ties verdicts to a solve, so it must win
// clearly.
const HouseholdCandidate& Best(std::span<const HouseholdCandidate> candidates);

}  // namespace kith
