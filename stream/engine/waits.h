// The changes that a publisher is putting off. Each wait is on the progress topic for as long as it
// lasts, so that a restart neither cuts it short nor begins it anew.
#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "base/time.h"
#include "kith/v1/progress.pb.h"
#include "stream/engine/dirty_queue.h"
#include "stream/engine/output.h"

namespace kith {

inline constexpr std::string_view kWaitKeyPrefix = "wait/";

class Waits {
 public:
  explicit Waits(Duration length) : length_(length) {}

  // Starts the profile's wait if need be, and says whether that goes on.
  bool GoesOn(ProfileId id, Time now, Cause cause);
  void End(ProfileId id);
  bool contains(ProfileId id) const { return waits_.contains(id); }

  bool AnyDue(Time now) const;
  // Dirties those whose wait is over, with the cause that it began with.
  void RequeueDue(Time now, DirtyQueue& dirty);

  // Takes in a record that an earlier run left. With kNobody, it needs only a tombstone.
  void Restore(ProfileId id, std::string key, const v1::Wait& record);
  // Adds a record, or a tombstone, for each wait that has begun or ended since the last call.
  void Publish(absl::FunctionRef<std::string(ProfileId)> key_of, std::vector<Output>& outputs);

 private:
  struct Wait {
    Time until;
    Cause cause;
  };

  void Start(ProfileId id, Wait wait);
  // As when the clock has gone back, or the length was cut. Such a wait starts again.
  bool IsTooFar(Time until, Time now) const { return until - length_ > now; }

  Duration length_;
  absl::flat_hash_map<ProfileId, Wait> waits_;
  absl::btree_set<std::pair<Time, ProfileId>> schedule_;
  ProfileSet changed_;
  absl::flat_hash_map<ProfileId, std::string> published_keys_;
  std::vector<std::string> orphans_;
};

}  // namespace kith
