// The fit: everything that is learned from the whole graph.
#pragma once

#include <memory>
#include <optional>

#include "infer/household/scorer.h"
#include "infer/spectral/spectrum.h"
#include "state/lists_copy.h"

namespace kith {

struct FitOptions {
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

// `population` is null unless households are wanted.
Fit ComputeFit(const FriendLists& lists, const Population* population, const FitOptions& options);

// A copy of the same, made a slice at a time, so that a fit can be computed away from the events.
class FitInput {
 public:
  FitInput(const FriendLists& lists, const Population* population);

  // Call it right after a step. True once the copy is whole.
  bool Continue(const Slice& slice);
  // On any thread.
  Fit Compute(const FitOptions& options) &&;

 private:
  ListsCopy lists_;
  const Population* original_;
  Population population_;
};

// Logs it if the household model reads attributes that no profile has.
void WarnOfGaps(const Fit& fit);

}  // namespace kith
