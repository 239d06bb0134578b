// Drops the facts that erasures have made void. That takes time in proportion to all facts, so it
// is done a slice at a time, with events in between.
#pragma once

#include <optional>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_set.h>

#include "base/slice.h"
#include "state/interactions.h"

namespace kith {

class Facts;

class ErasureSweep {
 public:
  // True once it is over.
  bool Continue(Facts& facts, const Slice& slice);

  // What happens behind its back is left for the next sweep.
  void NoteErasure(ProfileId id);
  void NoteFactOfBarred(ProfileId id) { with_facts_.insert(id); }
  void NoteInteraction(const Facts& facts, Stamp stamp, const Interaction& interaction);

 private:
  // Each of these does a little, and is false if it had nothing left to do.
  bool SweepLog(Facts& facts);
  bool SweepPairs(Facts& facts);
  bool SweepProfiles(Facts& facts);
  void Finish(Facts& facts);

  bool Keeps(const Facts& facts, std::uint64_t pair, Time time);
  bool SweepCount(Facts& facts, std::uint64_t pair, LifetimeCount& count);

  std::optional<Stamp> next_interaction_ = Stamp{.time = Time::min()};
  std::size_t next_part_ = 0;
  ProfileId next_profile_ = 0;
  absl::flat_hash_set<ProfileId> with_facts_;  // barred, and still to be swept afterwards
  absl::flat_hash_set<ProfileId> erased_meanwhile_;
  // The interactions that stay, of pairs whose count may have to be made again.
  absl::btree_set<std::pair<std::uint64_t, Stamp>> survivors_;
};

}  // namespace kith
