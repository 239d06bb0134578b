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

void TiePublisher::Mark(const StepChanges& changes, Cause cause) {
  published_.resize(state().names().size());
  for (const ProfileId id : changes.circles) Dirty(id, cause);
  for (const ProfileId id : changes.facts.standings) {
    Dirty(id, cause);
    DirtyFriends(id, cause);
  }
}

void TiePublisher::Judge(ProfileId id, DirtyMark /*mark*/) {
  const PublicView view(state());
  std::vector<PublicTie> ties;
  view.ForEachFriend(id, [&](Slot slot, ProfileId) { ties.push_back(view.TieAt(id, slot)); });

  const std::vector<PublicTie> before = std::exchange(published_[id], std::move(ties));
  std::vector<const PublicTie*> was(state().graph().lists().degree(id));
  const SlotTable slots(state().graph().lists(), id);
  for (const PublicTie& tie : before) {
    if (slots[tie.other] == kNoSlot || !view.Shows(id) || !view.Shows(tie.other)) {
      Withdraw(Key(id, tie.other));
    } else {
      was[slots[tie.other]] = &tie;
    }
  }
  for (const PublicTie& tie : published_[id]) {
    const PublicTie* const last = was[slots[tie.other]];
    if (last && *last == tie) continue;
    if (auto* record = Put<v1::Tie>(Key(id, tie.other), last != nullptr)) {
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
