// The interactions of the last 90 days of event time, and their counts over 30, 60 and 90 days.
// Counts fall as the clock moves, with no event to say so. Memory follows the 90 days' traffic, or
// that of the window of ties if that is longer. Beside them is each pair's count for all time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "state/event.h"
#include "state/pair_map.h"
#include "state/profile_id.h"

namespace kith {

// Each counts the events with now - window < time <= now.
inline constexpr std::array<Duration, 3> kWindows = {std::chrono::days(30), std::chrono::days(60),
                                                     std::chrono::days(90)};
// Kinds that are counted apart. All others count together, after these.
inline constexpr std::array<std::string_view, 3> kInteractionKinds = {"message", "photo", "view"};

struct Interaction {
  ProfileId from, to;
  std::string kind;
  std::uint32_t weight = 1;  // how many it stands for
};

// All that has ever passed between two profiles.
struct LifetimeCount {
  std::uint64_t interactions = 0;
  Time first = Time::max();  // of those
  std::uint32_t weight = 0;  // of their friendship
  Time weighed_at = Time::min();
};

// What passed between one profile and another.
struct Contact {
  using Counts =
      std::array<std::array<std::uint32_t, kInteractionKinds.size() + 1>, kWindows.size()>;

  std::uint32_t Sent(std::size_t window) const;
  std::uint32_t Received(std::size_t window) const;
  std::uint32_t Both(std::size_t window) const { return Sent(window) + Received(window); }

  Counts sent{}, received{};  // by window and kind
};

class Interactions {
 public:
  using Log = absl::btree_map<Stamp, Interaction>;
  using Contacts = absl::flat_hash_map<ProfileId, Contact>;
  using Totals = absl::flat_hash_map<ProfileId, std::uint32_t>;  // none is 0
  using LifetimeCounts = PairMap<LifetimeCount>;
  using Dropped = absl::FunctionRef<void(Stamp)>;
  using Shifts = absl::flat_hash_map<std::uint64_t, std::int64_t>;  // by PairKey(); none is 0

  // Starts counting each pair over one more window, of any length. Call it before all else.
  void CountForTies(Duration window) { tie_window_ = window; }
  // By how much those counts have moved since the last call.
  Shifts TakeShifts() { return std::exchange(shifts_, {}); }

  // Each of these adds to `moved` the profiles whose counts change. Add() counts in the windows
  // alone, and is false for a repeat, or for one that is too old. The clock may not go back.
  bool Add(Stamp stamp, const Interaction& interaction, ProfileSet& moved);
  void AdvanceTo(Time now, ProfileSet& moved, Dropped dropped);
  // It looks at `most` entries, starting at `from`, and returns where to go on, if there are more.
  std::optional<Stamp> DropIf(absl::FunctionRef<bool(Stamp, const Interaction&)> condition,
                              ProfileSet& moved, Dropped dropped, Stamp from,
                              std::size_t most = std::numeric_limits<std::size_t>::max());
  void SetLifetimeCount(std::uint64_t pair, const LifetimeCount& lifetime, ProfileSet& moved);
  // Takes a profile out of all counts. The log and the lifetime counts keep what they have.
  void Hide(ProfileId id, ProfileSet& moved);
  // Counts them in again. Takes time in proportion to all interactions.
  void Show(const ProfileSet& ids, ProfileSet& moved);
  void Unhide(ProfileId id) { hidden_.erase(id); }  // for one that has none

  const Log& log() const { return log_; }
  const Contacts& Of(ProfileId id) const;
  const Contact& Between(ProfileId id, ProfileId other) const;
  // How many interactions it has ever had with each other profile, both ways, with the weight of
  // their friendship.
  const Totals& AllTime(ProfileId id) const;
  const LifetimeCounts& lifetime_counts() const { return lifetime_counts_; }
  // For those of hidden profiles alone.
  LifetimeCounts& mutable_lifetime_counts() { return lifetime_counts_; }
  LifetimeCount LifetimeCountOf(std::uint64_t pair) const;
  // Whether an interaction of that time is still young enough for the log.
  bool Keeps(Time time) const { return time + std::max(kWindows.back(), tie_window_) > now_; }

 private:
  // Windows are numbered as in kWindows. That of ties, if there is one, comes after them.
  std::size_t windows() const { return kWindows.size() + (tie_window_ > Duration() ? 1 : 0); }
  Duration Length(std::size_t window) const {
    return window < kWindows.size() ? kWindows[window] : tie_window_;
  }
  bool Within(Time time, std::size_t window) const { return time + Length(window) > now_; }
  bool Hides(ProfileId a, ProfileId b) const { return hidden_.contains(a) || hidden_.contains(b); }
  void Count(const Interaction& interaction, std::size_t window, int sign, ProfileSet& moved);

  Time now_ = Time::min();
  Log log_;
  std::vector<Contacts> contacts_;  // by profile
  std::vector<Totals> totals_;      // the same
  LifetimeCounts lifetime_counts_;
  absl::flat_hash_set<ProfileId> hidden_;
  Duration tie_window_{};
  Shifts shifts_;
};

}  // namespace kith
