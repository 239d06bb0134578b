// The fit: everything that is learned from the whole graph. It is computed from a snapshot, away
// from the events.
#pragma once

#include <memory>
#include <optional>

#include "infer/household/scorer.h"
#include "infer/spectral/spectrum.h"

namespace kith {

struct Snapshot {
  FriendLists lists;
  std::optional<Population> population;  // if households are wanted
  AttributeTypes types{};
  // Without one, declared households teach one, if there are enough.
  std::shared_ptr<const HouseholdModel> model{};
  std::size_t eigenvectors = 0;
  bool wants_spectrum = true;  // if not, they are solved for only when households need them
  std::size_t max_bytes = 0;   // that solving may take
};

struct Fit {
  std::unique_ptr<HouseholdScorer> households;      // null if not wanted
  absl::StatusOr<std::vector<Eigenpair>> spectrum;  // a failed solve spoils nothing else
};

Fit ComputeFit(const Snapshot& snapshot);

// Logs it if the household model reads attributes that no profile has.
void WarnOfGaps(const Fit& fit);

}  // namespace kith
