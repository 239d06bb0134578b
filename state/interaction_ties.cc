#include "state/interaction_ties.h"

#include <algorithm>
#include <cmath>

namespace kith {

double Disparity(std::uint64_t weight, std::uint64_t total, std::size_t ties) {
  if (ties <= 1 || total == 0) return 1;
  return std::pow(1 - static_cast<double>(weight) / static_cast<double>(total),
                  static_cast<double>(ties - 1));
}

void InteractionTies::Follow(Facts& facts) {
  const Names& names = facts.names();
  FactChanges& changes = facts.changes();
  changes.friendships.clear();
  ends_.resize(names.size());

  // An erased profile's interactions stay in the log until the next purge, but weigh nothing.
  for (const FactChanges::Erasure& erased : changes.erasures) {
    const auto ties = ends_[erased.id].ties;  // a copy, since Shift() erases from it
    for (const auto& [other, tie] : ties) {
      Shift(erased.id, other, -std::int64_t{tie.weight}, changes);
    }
  }
  for (const auto& [pair, weight] : facts.mutable_interactions().TakeShifts()) {
    if (names.Exists(FirstOf(pair)) && names.Exists(SecondOf(pair))) {
      Shift(FirstOf(pair), SecondOf(pair), weight, changes);
    }
  }

  for (const ProfileId id : moved_) {
    changes.contacts.Insert(id);
    if (disparity_ == 0) continue;
    for (const auto& [other, tie] : ends_[id].ties) {
      const bool kept = StandsOut(id, tie.weight) || StandsOut(other, tie.weight);
      if (kept != tie.kept) SetKept(id, other, kept, changes);
    }
  }
  moved_.Clear();
  // Hash tables have another order in each run. A pair is here twice only if it ended and began.
  std::ranges::stable_sort(changes.friendships, {}, [](const FriendshipChange& change) {
    return PairKey(change.a, change.b);
  });
}

std::uint32_t InteractionTies::Weight(ProfileId a, ProfileId b) const {
  const auto found = ends_[a].ties.find(b);
  return found == ends_[a].ties.end() ? 0 : found->second.weight;
}

void InteractionTies::Shift(ProfileId a, ProfileId b, std::int64_t weight, FactChanges& changes) {
  pairs_ += ends_[a].ties.contains(b) ? 0 : 1;
  for (const auto& [id, other] : {std::pair(a, b), std::pair(b, a)}) {
    ends_[id].ties[other].weight += weight;
    ends_[id].total += weight;
    moved_.Insert(id);
  }
  const Tie tie = ends_[a].ties[b];
  if (tie.weight > 0) {
    if (!tie.kept && disparity_ == 0) SetKept(a, b, true, changes);
    return;
  }
  if (tie.kept) SetKept(a, b, false, changes);
  ends_[a].ties.erase(b);
  ends_[b].ties.erase(a);
  --pairs_;
}

void InteractionTies::SetKept(ProfileId a, ProfileId b, bool kept, FactChanges& changes) {
  ends_[a].ties.at(b).kept = ends_[b].ties.at(a).kept = kept;
  changes.friendships.push_back({std::min(a, b), std::max(a, b), kept ? 1 : -1});
}

bool InteractionTies::StandsOut(ProfileId id, std::uint32_t weight) const {
  return Disparity(weight, ends_[id].total, ends_[id].ties.size()) < disparity_;
}

}  // namespace kith
