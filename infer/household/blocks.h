// Finds the pairs worth comparing without looking at all pairs. A block is the profiles that share
// a key; two profiles are candidates if they share a small block.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "state/profile_id.h"

namespace kith {

// A key that more profiles share says too little, and would cost its square.
inline constexpr std::size_t kMaxBlock = 50;

class Blocks {
 public:
  // Replaces a profile's keys, which must be sorted. Adds to `moved` the members of each block
  // that thereby becomes, or stops being, small.
  void Assign(ProfileId id, std::span<const std::uint64_t> keys, ProfileSet& moved);

  // Each once, in no useful order. Safe to call from many threads.
  std::vector<ProfileId> Candidates(ProfileId id) const;

 private:
  struct Seat {
    std::uint64_t key;
    std::uint32_t place;  // in the block, so that leaving a crowd takes no search
  };

  void Leave(Seat seat, ProfileSet& moved);

  absl::flat_hash_map<std::uint64_t, absl::InlinedVector<ProfileId, 4>> blocks_;
  std::vector<std::vector<Seat>> seats_;  // by profile, sorted by key
};

}  // namespace kith
