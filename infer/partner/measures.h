// Every measure of an ego's ties, by name. Each is computed when it is first asked for.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "state/ordered_circle.h"
#include "state/state.h"

namespace kith {

enum class Measure : std::uint8_t {
  kEmbeddedness,
  kJaccard,
  kInteractions30,
  kInteractions60,
  kInteractions90,
  // From here to kLouvain are forms of dispersion.
  kDispersion,
  kNormalised,
  kParametric,
  kRecursive1,
  kRecursive2,
  kRecursive3,
  kRecursive4,
  kRecursive5,
  kRecursive6,
  kRecursive7,
  kTwoHops,
  kFourHops,
  kComponents,
  kDisjointPaths,
  kLouvain,
  // Interactions of all time, and of 90 days for each of kInteractionKinds.
  kWeight,
  kMessages90,
  kPhotos90,
  kViews90,
};

inline constexpr std::array<std::string_view, 24> kMeasureNames = {
    "embeddedness", "jaccard",     "interactions_30", "interactions_60", "interactions_90",
    "dispersion",   "normalised",  "parametric",      "recursive_1",     "recursive_2",
    "recursive_3",  "recursive_4", "recursive_5",     "recursive_6",     "recursive_7",
    "two_hops",     "four_hops",   "components",      "disjoint_paths",  "louvain",
    "weight",       "messages_90", "photos_90",       "views_90"};

inline std::string_view NameOf(Measure measure) {
  return kMeasureNames[static_cast<std::size_t>(measure)];
}
inline bool IsDispersion(Measure measure) {
  return measure >= Measure::kDispersion && measure <= Measure::kLouvain;
}
inline bool CountsInteractions(Measure measure) {
  return measure >= Measure::kInteractions30 && !IsDispersion(measure);
}

// dispersion^power / (embeddedness + offset), the form that Backstrom and Kleinberg found best.
inline constexpr double kParametricPower = 0.61, kParametricOffset = 5;
double ParametricDispersion(TieCounts tie);

// The ego's slots, bytewise by the friends' ids.
std::vector<Slot> SlotsInOrder(const State& state, ProfileId ego);

// Valid until the state's next step. The ego must be tracked.
class TieMeasures {
 public:
  // `order` is SlotsInOrder(), for a caller that has it already.
  TieMeasures(const State& state, ProfileId ego, std::vector<Slot> order = {})
      : state_(state), ego_(ego), order_(std::move(order)) {}

  // By slot. For an ego that is too large, every form of dispersion is 0.
  const std::vector<double>& operator[](Measure measure);

 private:
  void Compute(Measure measure);
  void ComputeOnCircle(Measure measure);
  const OrderedCircle& Ordered();
  void Store(Measure measure, std::span<const double> ordered);

  const State& state_;
  ProfileId ego_;
  std::vector<Slot> order_;
  std::optional<OrderedCircle> ordered_;
  std::array<std::vector<double>, kMeasureNames.size()> values_;
};

// Scores within 1e-9 of each other, relatively, are equal.
bool SameScore(double a, double b);

// Of two slots with equal scores, the higher embeddedness wins, and then the lesser id.
bool WinsTieBreak(const State& state, ProfileId ego, Slot a, Slot b);

// The slot with the highest score, or kNoSlot if none is above 0.
Slot FirstBy(const State& state, ProfileId ego, std::span<const double> scores);

}  // namespace kith
