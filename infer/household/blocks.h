// Finds the pairs worth comparing without looking at all pairs. A block is the profiles that share
// a key; two profiles are mates if they share a small block.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "state/profile_id.h"

namespace kith {

inline constexpr std::size_t kLeastBlockLimit = 40;

class Blocks {
 public:
  // A key that more than `limit` profiles share says too little, and would cost its square.
  explicit Blocks(std::size_t limit) : limit_(limit) {}

  // Replaces the keys of distinct profiles; each one's must be sorted. Adds to `moved` the members
  // of each block that thereby becomes, or stops being, small.
  void Assign(std::span<const ProfileId> ids, std::span<const std::vector<std::uint64_t>> keys,
              ProfileSet& moved);

  // Safe to call from many threads.
  void AddMates(ProfileId id, ProfileSet& mates) const;
  std::size_t limit() const { return limit_; }

 private:
  // Tables that fill side by side.
  static constexpr std::size_t kTables = 16;
  using Table = absl::flat_hash_map<std::uint64_t, absl::InlinedVector<ProfileId, 4>>;

  struct Seat {
    std::uint64_t key;
    std::uint32_t place;  // in the block, so that leaving a crowd takes no search
  };

  void Leave(Seat seat, ProfileSet& moved);

  std::size_t limit_;
  std::array<Table, kTables> tables_;
  std::vector<std::vector<Seat>> seats_;  // by profile, sorted by key
};

}  // namespace kith
