#include "infer/fit.h"

#include "base/log.h"
#include "infer/household/training.h"

namespace kith {

Fit ComputeFit(const Snapshot& snapshot) {
  const HouseholdModel* const given = snapshot.population ? snapshot.model.get() : nullptr;
  const HouseholdLabels labels =
      snapshot.population && !given ? DeclaredHouseholds(*snapshot.population) : HouseholdLabels();
  const bool trains = AreEnoughToTrain(labels);
  const std::size_t shown = snapshot.wants_spectrum ? snapshot.eigenvectors : 0;
  const std::size_t used =
      given ? given->message().eigenvectors() : (trains ? snapshot.eigenvectors : 0);

  Fit fit{nullptr, LeadingEigenpairs(snapshot.lists, std::max(shown, used > 0 ? used + 1 : 0),
                                     snapshot.max_bytes)};
  if (snapshot.population) {
    const Scene scene{*snapshot.population, snapshot.lists};
    AttributeTypes types = snapshot.types;
    if (given) types.merge(given->types());
    fit.households = std::make_unique<HouseholdScorer>(scene, types, given || trains);
    HouseholdScorer& scorer = *fit.households;
    if (fit.spectrum.ok())
      scorer.Use(EvenSimilarity(WholeGroups(*fit.spectrum, used), scene.lists.size()));
    scorer.Use(snapshot.model);
    if (trains) {
      const auto models = TrainHouseholdModels(scene, scorer, labels, fit.spectrum.ok() ? used : 0);
      if (models.ok()) scorer.Use(Best(*models).model);
    }
  }
  if (fit.spectrum.ok() && fit.spectrum->size() > shown) fit.spectrum->resize(shown);
  return fit;
}

void WarnOfGaps(const Fit& fit) {
  if (const std::size_t missing = fit.households ? fit.households->missing_columns() : 0) {
    Warn("no profile has {} of the attributes in households.model: were columns renamed?", missing);
  }
}

}  // namespace kith
