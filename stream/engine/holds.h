// A database that erases a person may delete their friendships first. So that this never looks
// like a break-up, a loss that follows removals waits a while for the erasure to arrive.
#pragma once

#include <deque>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/time.h"
#include "stream/engine/dirty_queue.h"

namespace kith {

class Holds {
 public:
  explicit Holds(Duration wait) : wait_(wait) {}

  // A removal has touched the profile.
  void Arm(ProfileId id, Time clock);

  // Whether a loss for this profile must wait, starting the wait if need be.
  bool MustWait(ProfileId id, Time clock);
  bool IsWaiting(ProfileId id) const { return deadlines_.contains(id); }
  // The profile has no loss waiting, or no longer.
  void Release(ProfileId id) { deadlines_.erase(id); }

  // Dirties the profiles whose wait is over.
  void RequeueDue(Time clock, DirtyQueue& dirty);
  bool AnyDue(Time clock) const { return !schedule_.empty() && schedule_.front().first <= clock; }

 private:
  Duration wait_;
  std::vector<Time> armed_until_;
  absl::flat_hash_map<ProfileId, Time> deadlines_;
  std::deque<std::pair<Time, ProfileId>> schedule_;
};

}  // namespace kith
