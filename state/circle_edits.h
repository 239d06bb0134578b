// What some friendship changes do to circles, gathered first and then made ego by ego. Each circle
// is then fetched once, by one thread, and one with many edits can be counted once for them all.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "state/circle.h"

namespace kith {

class CircleEdits {
 public:
  // The ego gains (sign +1) or loses the friend in `slot`, who is tied to that `side` of `common`.
  void ChangeFriend(ProfileId ego, Slot slot, std::span<const CommonFriend> common,
                    Slot CommonFriend::* side, int sign);
  void ChangeTie(ProfileId ego, Slot s, Slot t, int sign) { Add(ego, {s, t, kTie, sign}); }

  std::size_t size() const { return edits_.size(); }

  // Makes them, on all cores, and forgets them. A circle that outgrows `max_rows` drops its rows.
  // They are `grouped` already if no ego has two.
  void Make(std::span<Circle> circles, std::uint32_t max_rows, bool grouped);

 private:
  static constexpr std::uint32_t kTie = kNoSlot;

  struct Edit {
    Slot s;
    std::uint32_t t;           // the tie's other end, or where the friend's neighbours start
    std::uint32_t neighbours;  // how many those are, or kTie
    int sign;
  };
  // An ego and the index of an edit, so that sorting groups them and keeps their order.
  using Key = std::uint64_t;

  void Add(ProfileId ego, Edit edit) {
    keys_.push_back(Key{ego} << 32 | edits_.size());
    edits_.push_back(edit);
  }
  const Edit& EditOf(Key key) const { return edits_[SecondOf(key)]; }
  void MakeForEgo(std::span<const Key> keys, Circle& circle, std::uint32_t max_rows) const;

  std::vector<Edit> edits_;
  std::vector<Key> keys_;
  std::vector<Slot> neighbours_;
  std::vector<std::span<const Key>> by_ego_;
};

}  // namespace kith
