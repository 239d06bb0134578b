#include "infer/household/blocks.h"

#include <algorithm>

#include "base/parallel.h"

namespace kith {

void Blocks::Assign(std::span<const ProfileId> ids,
                    std::span<const std::vector<std::uint64_t>> keys, ProfileSet& moved) {
  std::array<std::vector<std::pair<Seat*, ProfileId>>, kTables> arrivals;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] >= seats_.size()) seats_.resize(ids[i] + 1);
    for (const Seat seat : seats_[ids[i]]) {
      if (!std::ranges::binary_search(keys[i], seat.key)) Leave(seat, moved);
    }
    std::vector<Seat> seats(keys[i].size());
    const std::vector<Seat>& old = seats_[ids[i]];
    for (Seat* seat = seats.data(); const std::uint64_t key : keys[i]) {
      const auto kept = std::ranges::lower_bound(old, key, {}, &Seat::key);
      const bool stays = kept != old.end() && kept->key == key;
      *seat = {key, stays ? kept->place : 0};
      if (!stays) arrivals[key % kTables].emplace_back(seat, ids[i]);
      ++seat;
    }
    seats_[ids[i]] = std::move(seats);
  }

  std::array<std::vector<ProfileId>, kTables> crowded_out;
  ParallelFor(kTables, ids.size() < 256 ? kTables : 1, [&](std::size_t table) {
    for (const auto& [seat, id] : arrivals[table]) {
      auto& block = tables_[table][seat->key];
      if (block.size() == limit_) std::ranges::copy(block, std::back_inserter(crowded_out[table]));
      seat->place = static_cast<std::uint32_t>(block.size());
      block.push_back(id);
    }
  });
  for (const std::vector<ProfileId>& members : crowded_out) {
    for (const ProfileId member : members) moved.Insert(member);
  }
}

void Blocks::AddMates(ProfileId id, ProfileSet& mates) const {
  for (const Seat seat : seats_[id]) tables_[seat.key % kTables].prefetch(seat.key);
  for (const Seat seat : seats_[id]) {
    const auto& block = tables_[seat.key % kTables].find(seat.key)->second;
    if (block.size() > limit_) continue;
    for (const ProfileId member : block) mates.Insert(member);
  }
}

void Blocks::Leave(Seat seat, ProfileSet& moved) {
  Table& table = tables_[seat.key % kTables];
  auto& block = table[seat.key];
  const ProfileId last = block.back();
  block[seat.place] = last;
  std::ranges::lower_bound(seats_[last], seat.key, {}, &Seat::key)->place = seat.place;
  block.pop_back();
  if (block.size() == limit_) {
    for (const ProfileId member : block) moved.Insert(member);
  }
  if (block.empty()) table.erase(seat.key);
}

}  // namespace kith
