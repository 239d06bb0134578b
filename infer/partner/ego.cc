#include "infer/partner/ego.h"

#include <algorithm>
#include <limits>

#include "infer/withheld.h"

namespace kith {

std::vector<Traffic> TrafficOf(const State& state, ProfileId ego) {
  constexpr std::size_t kShort = 0;
  constexpr std::size_t kLong = kWindows.size() - 1;
  const Interactions& interactions = state.facts().interactions();
  std::vector<Traffic> all;
  if (interactions.AllTime(ego).empty()) return all;
  const SlotTable slots(state.graph().lists(), ego);
  for (const auto& [other, count] : interactions.AllTime(ego)) {
    if (slots[other] == kNoSlot) continue;
    const Contact& contact = interactions.Between(ego, other);
    Traffic& traffic = all.emplace_back(Traffic{slots[other], count, contact.Both(kShort),
                                                contact.Sent(kLong), contact.Received(kLong)});
    for (std::size_t kind = 0; kind < traffic.by_kind.size(); ++kind) {
      traffic.by_kind[kind] = contact.sent[kLong][kind] + contact.received[kLong][kind];
    }
  }
  std::ranges::sort(all, {}, &Traffic::slot);
  return all;
}

Standing Standing::Of(const Facts& facts, ProfileId id) {
  const Profile& profile = facts.profile(id);
  return {MayHavePartnerVerdict(facts, id), profile.status, profile.partner};
}

std::span<Slot> Ego::Top(std::span<const float> scores, std::span<Slot> best) const {
  std::size_t count = 0;
  float bar = std::numeric_limits<float>::lowest();  // spares most slots the full comparison
  for (Slot slot = 0; slot < scores.size(); ++slot) {
    if (scores[slot] < bar) continue;
    if (count == best.size() && !Prefers(scores, slot, best.back())) continue;
    count = std::min(count + 1, best.size());
    std::size_t place = count - 1;
    for (; place > 0 && Prefers(scores, slot, best[place - 1]); --place) {
      best[place] = best[place - 1];
    }
    best[place] = slot;
    if (count == best.size()) bar = scores[best.back()];
  }
  return best.first(count);
}

}  // namespace kith
