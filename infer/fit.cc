#include "infer/fit.h"

namespace kith {

Fit ComputeFit(const Snapshot& snapshot) {
  Fit fit{nullptr, LeadingEigenpairs(snapshot.lists, snapshot.eigenvectors, snapshot.max_bytes)};
  if (snapshot.population) {
    fit.households = std::make_shared<const HouseholdModel>(
        LearnHouseholdModel(*snapshot.population, snapshot.lists));
  }
  return fit;
}

}  // namespace kith
