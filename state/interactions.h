// The interactions of the last 90 days of event time, and their counts over 30, 60 and 90 days.
// Counts fall as the clock moves, with no event to say so. Memory follows the 90 days' traffic, or
// that of the window of ties if that is longer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "state/event.h"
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
  using Dropped = absl::FunctionRef<void(Stamp)>;
  using Shifts = absl::flat_hash_map<std::uint64_t, std::int64_t>;  // by PairKey(); none is 0

  // Starts counting each pair over one more window, of any length. Call it before all else.
  void CountForTies(Duration window) { tie_window_ = window; }
  // By how much those counts have moved since the last call.
  Shifts TakeShifts() { return std::exchange(shifts_, {}); }

  // Each of these adds to `moved` the profiles whose counts change. Add() is false for a repeat,
  // or for one that is too old. The clock may not go back.
  bool Add(Stamp stamp, const Interaction& interaction, ProfileSet& moved);
  void AdvanceTo(Time now, ProfileSet& moved, Dropped dropped);
  void DropIf(absl::FunctionRef<bool(const Interaction&)> condition, ProfileSet& moved,
              Dropped dropped);

  const Log& log() const { return log_; }
  const Contacts& Of(ProfileId id) const;
  const Contact& Between(ProfileId id, ProfileId other) const;

 private:
  // Windows are numbered as in kWindows. That of ties, if there is one, comes after them.
  std::size_t windows() const { return kWindows.size() + (tie_window_ > Duration() ? 1 : 0); }
  Duration Length(std::size_t window) const {
    return window < kWindows.size() ? kWindows[window] : tie_window_;
  }
  bool Within(Time time, std::size_t window) const { return time + Length(window) > now_; }
  bool Keeps(Time time) const { return time + std::max(kWindows.back(), tie_window_) > now_; }
  void Count(const Interaction& interaction, std::size_t window, int sign, ProfileSet& moved);

  Time now_ = Time::min();
  Log log_;
  std::vector<Contacts> contacts_;  // by profile
  Duration tie_window_{};
  Shifts shifts_;
};

}  // namespace kith
