#include "infer/partner/sample.h"

#include <algorithm>

#include "base/text.h"

namespace kith {

std::uint64_t HashOfCouple(std::string_view id, std::string_view partner) {
  return StableHash(std::min(id, partner), StableHash(std::max(id, partner)));
}

PartnerSample PartnerSample::Of(const State& state) {
  PartnerSampling sampling(state);
  sampling.Continue(Slice());
  return std::move(sampling).Finish();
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

PartnerSampling::PartnerSampling(const State& state)
    : state_(&state), lists_(state.graph().lists()) {
  sample_.people.reserve(lists_.size());
  sample_.size_classes.reserve(lists_.size());
}

bool PartnerSampling::Continue(const Slice& slice) {
  const Names& names = state_->names();
  return lists_.Continue(slice, [&](ProfileId id) {
    const Standing standing = Standing::Of(state_->facts(), id);
    const std::string_view partner =
        names.Exists(standing.partner) ? std::string_view(names[standing.partner]) : "";
    sample_.people.push_back({StableHash(names[id]), HashOfCouple(names[id], partner), standing,
                              !state_->graph().TooLarge(id)});
    sample_.size_classes.push_back(state_->size_classes()[id]);
    for (const Traffic& traffic : TrafficOf(*state_, id)) {
      traffic_.emplace_back(id, state_->graph().lists()[id][traffic.slot].id, traffic);
    }
  });
}

PartnerSample PartnerSampling::Finish() && {
  sample_.lists = std::move(lists_).Finish();
  for (ProfileId id = 0; id < sample_.people.size(); ++id) {
    sample_.people[id].rankable &= sample_.lists.degree(id) > 0;
  }
  // The copy has slots of its own, and may lack a friendship that changed while it was made.
  for (; !traffic_.empty(); traffic_.pop_front()) {
    auto& [ego, other, traffic] = traffic_.front();
    traffic.slot = other < sample_.lists.size() ? sample_.lists.Find(ego, other) : kNoSlot;
    if (traffic.slot != kNoSlot) sample_.traffic[ego].push_back(traffic);
  }
  for (auto& [ego, traffic] : sample_.traffic) std::ranges::sort(traffic, {}, &Traffic::slot);
  return std::move(sample_);
}

}  // namespace kith
