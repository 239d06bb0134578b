// The fit: everything that is learned from the whole graph. It is computed from a snapshot, away
// from the events, and never changes afterwards.
#pragma once

#include <memory>
#include <optional>

#include "infer/household/model.h"
#include "infer/spectral/spectrum.h"

namespace kith {

struct Snapshot {
  FriendLists lists;
  std::optional<Population> population;  // if households are wanted
  std::size_t eigenvectors = 0;
  std::size_t max_bytes = 0;  // that solving for them may take
};

struct Fit {
  std::shared_ptr<const HouseholdModel> households;  // null if not wanted
  absl::StatusOr<std::vector<Eigenpair>> spectrum;   // a failed solve spoils nothing else
};

Fit ComputeFit(const Snapshot& snapshot);

}  // namespace kith
