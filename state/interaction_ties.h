// Ties that follow from interactions, for a feed with no friendships. A pair that interacted within
// the window is a tie, and weighs as many as their interactions, both ways.
#pragma once

#include <cstdint>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "state/facts.h"

namespace kith {

// The longest window. The latest time that an event may have, plus this, still fits a Time.
inline constexpr Duration kLongestTieWindow = std::chrono::days(18'000);

struct TieOptions {
  bool from_interactions = false;
  Duration window = std::chrono::days(90);
  // If not 0, a tie is kept only where its Disparity() is below this at either end.
  double disparity = 0;
};

// The chance that a tie would weigh this much if one end shared its total weight among its ties at
// random (Serrano, Boguñá and Vespignani, 2009).
double Disparity(std::uint64_t weight, std::uint64_t total, std::size_t ties);

class InteractionTies {
 public:
  explicit InteractionTies(double disparity) : disparity_(disparity) {}

  // Replaces the friendships in the facts' changes by the ties that began or ended since the last
  // call, and adds to their contacts each profile whose weights moved.
  void Follow(Facts& facts);

  // 0 unless the two interacted within the window.
  std::uint32_t Weight(ProfileId a, ProfileId b) const;
  // How many pairs did, whether or not they are kept.
  std::size_t pairs() const { return pairs_; }

 private:
  struct Tie {
    std::uint32_t weight = 0;
    bool kept = false;
  };
  struct End {
    absl::flat_hash_map<ProfileId, Tie> ties;
    std::uint64_t total = 0;
  };

  void Shift(ProfileId a, ProfileId b, std::int64_t weight, FactChanges& changes);
  void SetKept(ProfileId a, ProfileId b, bool kept, FactChanges& changes);
  bool StandsOut(ProfileId id, std::uint32_t weight) const;

  double disparity_;
  std::vector<End> ends_;  // by profile
  std::size_t pairs_ = 0;
  ProfileSet moved_;  // scratch
};

}  // namespace kith
