// The inputs of a ranking model: one row for each of an ego's friends.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "state/state.h"

namespace kith::version1 {

enum class FeatureSet : std::uint8_t {
  kLive,  // the ego's own counts and interactions: an event moves few egos beyond those it touches
  kFull,  // also the friend's side of the tie, and the common friends: it moves all their friends
};

// The live ones come first in the full set too.
const std::vector<std::string>& FeatureNames(FeatureSet set);

// Caches how each ego sees its ties, which the full set reads from both ends.
class Features {
 public:
  explicit Features(const State& state) : state_(state) {}

  // The profile's circle has changed.
  void Forget(ProfileId id) {
    if (id < views_.size()) views_[id].clear();
  }
  // Readies the full set for these egos, on all cores. They and their friends must be tracked.
  void Prepare(std::span<const ProfileId> egos);

  // The rows, by slot, one after another. Safe to call from many threads.
  std::vector<float> Rows(FeatureSet set, ProfileId ego) const;

 private:
  void AppendFull(ProfileId ego, std::vector<std::vector<float>>& rows) const;

  const State& state_;
  std::vector<std::vector<float>> views_;  // by profile; rows by slot
  ProfileSet wanted_;                      // scratch
};

}  // namespace kith::version1
