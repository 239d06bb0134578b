#include "state/friend_lists.h"

#include <algorithm>

#include "base/growth.h"

namespace kith {
namespace {

// A list gains an index at this length, and loses it at half that.
constexpr std::size_t kIndexedDegree = 2048;
// A look-up in an index costs about as much as scanning this many friends.
constexpr std::size_t kLookupCost = 8;

}  // namespace

void FriendLists::Add(ProfileId a, ProfileId b) {
  const Slot b_in_a = degree(a);
  Append(a, {b, degree(b)});
  Append(b, {a, b_in_a});
  ++friendships_;
}

void FriendLists::Remove(ProfileId a, Slot slot) {
  const Friend b = lists_[a][slot];
  Vacate(a, slot);
  Vacate(b.id, b.back);
  --friendships_;
}

void FriendLists::Apply(std::span<const FriendshipChange> changes) {
  std::vector<int> gains(lists_.size());
  for (const auto [a, b, sign] : changes) {
    gains[a] += sign;
    gains[b] += sign;
  }
  for (ProfileId id = 0; id < size(); ++id) lists_[id].reserve(degree(id) + gains[id]);
  for (; !changes.empty(); changes = changes.subspan(1)) {
    PrefetchAhead(changes);
    if (const auto [a, b, sign] = changes.front(); sign > 0) {
      Add(a, b);
    } else {
      Remove(a, Find(a, b));
    }
  }
}

void FriendLists::PrefetchAhead(std::span<const FriendshipChange> changes) const {
  constexpr std::size_t kNear = 8;
  if (changes.size() <= 2 * kNear) return;
  for (const auto end : {&FriendshipChange::a, &FriendshipChange::b}) {
    __builtin_prefetch(&lists_[changes[2 * kNear].*end]);
    __builtin_prefetch(std::to_address(lists_[changes[kNear].*end].end()));
  }
}

Slot FriendLists::Find(ProfileId a, ProfileId b) const {
  const bool flipped = degree(b) < degree(a);
  const auto& list = lists_[flipped ? b : a];
  const ProfileId wanted = flipped ? a : b;
  Slot slot = kNoSlot;
  if (const Index* index = IndexOf(flipped ? b : a)) {
    if (const auto found = index->find(wanted); found != index->end()) slot = found->second;
  } else if (const auto found = std::ranges::find(list, wanted, &Friend::id); found != list.end()) {
    slot = static_cast<Slot>(found - list.begin());
  }
  return flipped && slot != kNoSlot ? list[slot].back : slot;
}

std::span<const CommonFriend> FriendLists::Common(ProfileId a, ProfileId b) const {
  thread_local std::vector<CommonFriend> buffer;
  const bool flipped = degree(b) < degree(a);
  if (flipped) std::swap(a, b);
  const std::span<const Friend> fewer = lists_[a];
  const std::span<const Friend> more = lists_[b];
  if (buffer.size() <= fewer.size()) buffer.resize(2 * fewer.size() + 1);
  CommonFriend* const common = buffer.data();
  std::size_t count = 0;

  if (const Index* index = IndexOf(b); index && more.size() > kLookupCost * fewer.size()) {
    for (Slot slot = 0; slot < fewer.size(); ++slot) {
      const auto found = index->find(fewer[slot].id);
      if (found != index->end()) common[count++] = {slot, found->second};
    }
  } else {
    const SlotTable slots(*this, a);
    for (Slot slot = 0; slot < more.size(); ++slot) {
      const Slot match = slots[more[slot].id];
      common[count] = {match, slot};  // overwritten unless it counts: no branch to mispredict
      count += match != kNoSlot ? 1 : 0;
    }
  }
  for (std::size_t i = 0; flipped && i < count; ++i) std::swap(common[i].in_a, common[i].in_b);
  return {common, count};
}

void FriendLists::Append(ProfileId owner, Friend added) {
  std::vector<Friend>& list = lists_[owner];
  PushGently(list, added);
  if (list.size() < kIndexedDegree / 2) return;
  if (const auto index = indexes_.find(owner); index != indexes_.end()) {
    index->second.emplace(added.id, list.size() - 1);
  } else if (list.size() >= kIndexedDegree) {
    Index& made = indexes_[owner];
    for (Slot slot = 0; slot < list.size(); ++slot) made.emplace(list[slot].id, slot);
  }
}

void FriendLists::Vacate(ProfileId owner, Slot slot) {
  std::vector<Friend>& list = lists_[owner];
  const Friend moved = list.back();
  if (list.size() == kIndexedDegree / 2) {
    indexes_.erase(owner);
  } else if (IndexOf(owner)) {
    Index& index = indexes_[owner];
    index[moved.id] = slot;
    index.erase(list[slot].id);
  }
  if (slot + 1 < list.size()) {
    list[slot] = moved;
    lists_[moved.id][moved.back].back = slot;
  }
  list.pop_back();
}

const FriendLists::Index* FriendLists::IndexOf(ProfileId id) const {
  if (degree(id) < kIndexedDegree / 2) return nullptr;
  const auto found = indexes_.find(id);
  return found == indexes_.end() ? nullptr : &found->second;
}

SlotTable::SlotTable(const FriendLists& lists, ProfileId owner) : friends_(lists[owner]) {
  thread_local std::vector<Slot> table;
  if (table.size() < lists.size()) table.resize(lists.size(), kNoSlot);
  slots_ = table.data();
  for (Slot slot = 0; slot < friends_.size(); ++slot) slots_[friends_[slot].id] = slot;
}

SlotTable::~SlotTable() {
  for (const Friend& known : friends_) slots_[known.id] = kNoSlot;
}

}  // namespace kith
