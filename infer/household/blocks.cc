#include "infer/household/blocks.h"

#include <algorithm>

namespace kith {

void Blocks::Assign(ProfileId id, std::span<const std::uint64_t> keys, ProfileSet& moved) {
  if (id >= seats_.size()) seats_.resize(id + 1);
  const std::vector<Seat>& old = seats_[id];
  for (const Seat seat : old) {
    if (!std::ranges::binary_search(keys, seat.key)) Leave(seat, moved);
  }
  std::vector<Seat> seats;
  seats.reserve(keys.size());
  for (const std::uint64_t key : keys) {
    const auto kept = std::ranges::lower_bound(old, key, {}, &Seat::key);
    if (kept != old.end() && kept->key == key) {
      seats.push_back(*kept);
      continue;
    }
    auto& block = blocks_[key];
    if (block.size() == kMaxBlock) {
      for (const ProfileId member : block) moved.Insert(member);
    }
    seats.push_back({key, static_cast<std::uint32_t>(block.size())});
    block.push_back(id);
  }
  seats_[id] = std::move(seats);
}

std::vector<ProfileId> Blocks::Candidates(ProfileId id) const {
  thread_local ProfileSet found;
  found.Clear();
  found.Insert(id);
  for (const Seat seat : seats_[id]) {
    const auto& block = blocks_.find(seat.key)->second;
    if (block.size() > kMaxBlock) continue;
    for (const ProfileId member : block) found.Insert(member);
  }
  return {found.begin() + 1, found.end()};
}

void Blocks::Leave(Seat seat, ProfileSet& moved) {
  auto& block = blocks_[seat.key];
  const ProfileId last = block.back();
  block[seat.place] = last;
  std::ranges::lower_bound(seats_[last], seat.key, {}, &Seat::key)->place = seat.place;
  block.pop_back();
  if (block.size() == kMaxBlock) {
    for (const ProfileId member : block) moved.Insert(member);
  }
  if (block.empty()) blocks_.erase(seat.key);
}

}  // namespace kith
