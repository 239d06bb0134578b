// The graph as any output may show it. Someone who has opted out, or is hidden for another reason,
// is not in it, and neither are their ties. They still count in other people's numbers.
#pragma once

#include <optional>
#include <vector>

#include "state/state.h"

namespace kith {

struct PublicTie {
  bool operator==(const PublicTie&) const = default;

  ProfileId other;
  std::uint32_t embeddedness;
  std::optional<std::uint32_t> dispersion;  // unless the ego is too large
};

class PublicView {
 public:
  explicit PublicView(const State& state) : state_(state) {}

  bool Shows(ProfileId id) const { return state_.facts().Consents(id); }
  // kNobody if there is no such profile to show.
  ProfileId Find(std::string_view name) const {
    const ProfileId id = state_.names().Find(name);
    return Shows(id) ? id : kNobody;
  }
  // Bytewise by id.
  std::vector<ProfileId> Profiles() const {
    std::vector<ProfileId> ids = state_.names().Sorted();
    std::erase_if(ids, [&](ProfileId id) { return !Shows(id); });
    return ids;
  }

  // Calls visit(slot, friend).
  template <class Visit>
  void ForEachFriend(ProfileId ego, Visit visit) const {
    if (!Shows(ego)) return;
    const std::span<const Friend> friends = state_.graph().lists()[ego];
    for (Slot slot = 0; slot < friends.size(); ++slot) {
      if (Shows(friends[slot].id)) visit(slot, friends[slot].id);
    }
  }
  // For a slot that ForEachFriend() gives. The ego must be tracked.
  PublicTie TieAt(ProfileId ego, Slot slot) const {
    const Graph& graph = state_.graph();
    const TieCounts counts = graph.circle(ego).counts()[slot];
    return {graph.lists()[ego][slot].id, counts.embeddedness,
            graph.TooLarge(ego) ? std::nullopt : std::optional(counts.dispersion)};
  }

 private:
  const State& state_;
};

}  // namespace kith
