#include "infer/fit.h"

#include "base/log.h"
#include "infer/household/training.h"

namespace kith {

Fit ComputeFit(const FriendLists& lists, const Population* population, const FitOptions& options) {
  const HouseholdModel* const given = population ? options.model.get() : nullptr;
  const HouseholdLabels labels =
      population && !given ? DeclaredHouseholds(*population) : HouseholdLabels();
  const bool trains = AreEnoughToTrain(labels);
  const std::size_t shown = options.wants_spectrum ? options.eigenvectors : 0;
  const std::size_t used =
      given ? given->message().eigenvectors() : (trains ? options.eigenvectors : 0);

  Fit fit{nullptr,
          LeadingEigenpairs(lists, std::max(shown, used > 0 ? used + 1 : 0), options.max_bytes)};
  if (population) {
    const Scene scene{*population, lists};
    AttributeTypes types = options.types;
    if (given) types.merge(given->types());
    fit.households = std::make_unique<HouseholdScorer>(scene, types, given || trains);
    HouseholdScorer& scorer = *fit.households;
    if (fit.spectrum.ok())
      scorer.Use(EvenSimilarity(WholeGroups(*fit.spectrum, used), scene.lists.size()));
    scorer.Use(options.model);
    if (trains) {
      const auto models = TrainHouseholdModels(scene, scorer, labels, fit.spectrum.ok() ? used : 0);
      if (models.ok()) scorer.Use(Best(*models).model);
    }
  }
  if (fit.spectrum.ok() && fit.spectrum->size() > shown) fit.spectrum->resize(shown);
  return fit;
}

FitInput::FitInput(const FriendLists& lists, const Population* population)
    : lists_(lists), original_(population) {
  if (!original_) return;
  population_.traits.reserve(lists_.size());
  population_.name_hashes.reserve(lists_.size());
}

bool FitInput::Continue(const Slice& slice) {
  return lists_.Continue(slice, [&](ProfileId id) {
    if (!original_) return;
    population_.traits.push_back(original_->traits[id]);
    population_.name_hashes.push_back(original_->name_hashes[id]);
  });
}

Fit FitInput::Compute(const FitOptions& options) && {
  return ComputeFit(std::move(lists_).Finish(), original_ ? &population_ : nullptr, options);
}

void WarnOfGaps(const Fit& fit) {
  if (const std::size_t missing = fit.households ? fit.households->missing_columns() : 0) {
    Warn("no profile has {} of the attributes in households.model: were columns renamed?", missing);
  }
}

}  // namespace kith
