#include "stream/engine/tie_publisher.h"

#include <algorithm>

#include "base/text.h"

namespace kith {

bool TiePublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::Tie&>(value);
  const ProfileId ego = NumberOf(record.ego());
  const ProfileId other = NumberOf(record.friend_());
  if (!state().names().Exists(ego) || !state().names().Exists(other)) return false;
  published_[ego].push_back(
      {other, record.embeddedness(),
       record.has_dispersion() ? std::optional(record.dispersion()) : std::nullopt});
  return true;
}

void TiePublisher::Mark(const StepChanges& changes) {
  published_.resize(state().names().size());
  for (const ProfileId id : changes.circles) Dirty(id);
  for (const ProfileId id : changes.facts.standings) {
    Dirty(id);
    DirtyFriends(id);
  }
}

void TiePublisher::Judge(ProfileId id, Dirt /*dirt*/) {
  const std::span<const Friend> friends = state().graph().lists()[id];
  std::vector<Tie> ties;
  ties.reserve(friends.size());
  for (Slot slot = 0; slot < friends.size(); ++slot) {
    const TieCounts counts = state().graph().circle(id).counts()[slot];
    ties.push_back({friends[slot].id, counts.embeddedness, std::nullopt});
    if (ShowsDispersion(state(), id, friends[slot].id)) ties.back().dispersion = counts.dispersion;
  }

  const std::vector<Tie> before = std::exchange(published_[id], std::move(ties));
  std::vector<const Tie*> was(friends.size());
  const SlotTable slots(state().graph().lists(), id);
  for (const Tie& tie : before) {
    if (slots[tie.other] == kNoSlot) {
      Withdraw(Key(id, tie.other));
    } else {
      was[slots[tie.other]] = &tie;
    }
  }
  for (Slot slot = 0; slot < friends.size(); ++slot) {
    const Tie& tie = published_[id][slot];
    if (was[slot] && *was[slot] == tie) continue;
    if (auto* record = Put<v1::Tie>(Key(id, tie.other), was[slot] != nullptr)) {
      record->set_ego(NameOf(id));
      record->set_friend_(NameOf(tie.other));
      record->set_embeddedness(tie.embeddedness);
      if (tie.dispersion) record->set_dispersion(*tie.dispersion);
    }
  }
}

std::string TiePublisher::Key(ProfileId ego, ProfileId other) const {
  return PairAsJson(NameOf(ego), NameOf(other));
}

}  // namespace kith
