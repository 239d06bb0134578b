// Who is friends with whom. Every replica keeps these lists for everyone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "state/profile_id.h"

namespace kith {

// A friend's place in a list. Slots are dense, and their order is an accident of history.
using Slot = std::uint32_t;

inline constexpr Slot kNoSlot = kNobody;

struct FriendshipChange {
  ProfileId a, b;
  int sign;  // +1 it began, -1 it ended
};

struct Friend {
  ProfileId id;
  Slot back;  // where the list's owner stands in this friend's list
};

// Where one common friend of a and b stands in each of their lists.
struct CommonFriend {
  Slot in_a, in_b;
};

// Const methods are safe to call from many threads.
class FriendLists {
 public:
  void Resize(ProfileId profiles) { lists_.resize(profiles); }

  // Gives each the next slot of the other. They must not be friends yet.
  void Add(ProfileId a, ProfileId b);
  // Ends the friendship in a's `slot`. In both lists, the last friend moves into the gap.
  void Remove(ProfileId a, Slot slot);

  // Many of either, faster, and leaving little spare room.
  void Apply(std::span<const FriendshipChange> changes);
  // Starts loading what changes a little after the first of these will need.
  void PrefetchAhead(std::span<const FriendshipChange> changes) const;

  std::span<const Friend> operator[](ProfileId id) const { return lists_[id]; }
  std::uint32_t degree(ProfileId id) const { return static_cast<std::uint32_t>(lists_[id].size()); }
  ProfileId size() const { return static_cast<ProfileId>(lists_.size()); }
  std::size_t friendships() const { return friendships_; }

  // b's slot in a's list, or kNoSlot.
  Slot Find(ProfileId a, ProfileId b) const;

  // The common friends of any two profiles, valid until this thread's next call. With a hub, the
  // time depends on the other's degree alone.
  std::span<const CommonFriend> Common(ProfileId a, ProfileId b) const;

 private:
  using Index = absl::flat_hash_map<ProfileId, Slot>;

  void Append(ProfileId owner, Friend added);
  void Vacate(ProfileId owner, Slot slot);
  const Index* IndexOf(ProfileId id) const;

  std::vector<std::vector<Friend>> lists_;
  absl::flat_hash_map<ProfileId, Index> indexes_;  // of long lists
  std::size_t friendships_ = 0;
};

// A table from profile to slot that holds one list at a time. There is one table per thread, so
// only one of these may be alive on a thread.
class SlotTable {
 public:
  SlotTable(const FriendLists& lists, ProfileId owner);
  SlotTable(const SlotTable&) = delete;
  SlotTable& operator=(const SlotTable&) = delete;
  ~SlotTable();

  // kNoSlot for someone who is not the owner's friend.
  Slot operator[](ProfileId id) const { return slots_[id]; }

 private:
  std::span<const Friend> friends_;
  Slot* slots_;
};

}  // namespace kith
