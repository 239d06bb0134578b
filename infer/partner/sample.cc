#include "infer/partner/sample.h"

#include "base/text.h"

namespace kith {

std::uint64_t HashOfCouple(std::string_view id, std::string_view partner) {
  return StableHash(std::min(id, partner), StableHash(std::max(id, partner)));
}

PartnerSample PartnerSample::Of(const State& state) {
  const Names& names = state.names();
  PartnerSample sample;
  sample.lists = state.graph().lists();
  sample.size_classes.assign(state.size_classes().begin(), state.size_classes().end());
  sample.people.reserve(names.size());
  for (ProfileId id = 0; id < names.size(); ++id) {
    const Standing standing = Standing::Of(state.facts(), id);
    const std::string_view partner =
        names.Exists(standing.partner) ? std::string_view(names[standing.partner]) : "";
    sample.people.push_back({StableHash(names[id]), HashOfCouple(names[id], partner), standing,
                             sample.lists.degree(id) > 0 && !state.graph().TooLarge(id)});
    if (std::vector<Traffic> traffic = TrafficOf(state, id); !traffic.empty()) {
      sample.traffic.emplace(id, std::move(traffic));
    }
  }
  return sample;
}

void PartnerSample::Label(ProfileId id, v1::RelationshipStatus status, ProfileId partner,
                          std::uint64_t couple) {
  people[id].standing.status = status;
  people[id].standing.partner = partner;
  people[id].couple = couple;
  declared_to_engine = false;
}

Prospect PartnerSample::ProspectOf(ProfileId ego, ProfileId other) const {
  const Standing& standing = people[other].standing;
  return (declared_to_engine ? standing : Standing{standing.nameable}).ProspectFor(ego);
}

}  // namespace kith
