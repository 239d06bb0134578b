// One ego's circle: the ties among its friends, and the counts that follow from them. Slots are
// those of the ego's friend list.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "state/dispersion.h"

namespace kith {

class Circle {
 public:
  Circle() = default;
  // Counts everything from the rows.
  explicit Circle(BitMatrix rows);
  // A hub's circle: it has no rows, and only its embeddedness means anything.
  explicit Circle(std::vector<TieCounts> counts);

  // Adds a last slot, tied to `neighbours`.
  void AddFriend(std::span<const Slot> neighbours);
  // Drops a slot that is tied to `neighbours`. The last slot takes its place.
  void RemoveFriend(Slot s, std::span<const Slot> neighbours);
  // Adds (sign +1) or removes (sign -1) a tie between two friends.
  void ChangeTie(Slot s, Slot t, int sign);
  // Makes this a hub's circle.
  void DropRows();
  // Changes between these two cost little, and dispersion is counted afresh at the end.
  void SuspendDispersion() { suspended_ = true; }
  void ResumeDispersion();

  // Starts loading what ChangeTie(s, t) will need.
  void Prefetch(Slot s, Slot t) const;

  bool has_rows() const { return has_rows_; }
  const BitMatrix& rows() const { return rows_; }
  std::span<const TieCounts> counts() const { return counts_; }
  std::uint32_t friends() const { return static_cast<std::uint32_t>(counts_.size()); }
  std::uint64_t ties_among_friends() const { return ties_; }
  // Friends who are tied to none of the others.
  std::uint32_t isolated_friends() const { return isolated_; }

 private:
  bool shifts() const { return has_rows_ && !suspended_; }
  void Total();
  void Record(Slot s, Slot t, int sign);

  BitMatrix rows_;
  std::vector<TieCounts> counts_;
  std::uint64_t ties_ = 0;
  std::uint32_t isolated_ = 0;
  bool has_rows_ = true, suspended_ = false;
};

}  // namespace kith
