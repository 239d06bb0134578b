#include "infer/household/links.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"

namespace kith {
namespace {

// A weaker link would hardly move a mean, and there are very many.
constexpr double kWeakestLink = 0.05;

using Link = HouseholdLinks::Link;

template <class Links>
auto Place(Links& links, ProfileId other) {
  return std::ranges::lower_bound(links, other, {}, &Link::other);
}

}  // namespace

void HouseholdLinks::Notice(const StepChanges& changes) {
  const Facts& facts = state_.facts();
  const ProfileId size = state_.names().size();
  for (auto id = static_cast<ProfileId>(links_.size()); id < size; ++id) {
    population_.name_hashes.push_back(StableHash(state_.names()[id]));
  }
  population_.traits.resize(size);
  links_.resize(size);
  stale_.resize(size);

  rekeyed_.Clear();
  for (const ProfileId id : changes.facts.profiles) {
    Traits traits = facts.Consents(id) ? Traits::Of(facts.profile(id)) : Traits();
    if (traits != population_.traits[id]) rekeyed_.Insert(id);
    population_.traits[id] = std::move(traits);
    if (!state_.names().Exists(id)) population_.name_hashes[id] = 0;
  }
  for (const FriendshipChange& change : changes.facts.friendships) {
    for (const ProfileId end : {change.a, change.b}) {
      if (!population_.traits[end].blank()) rekeyed_.Insert(end);
    }
  }

  noticed_.Clear();
  for (const ProfileId id : rekeyed_) {
    blocks_.Assign(id, BlockingKeys(population_, state_.graph().lists(), id), noticed_);
    noticed_.Insert(id);
  }
  for (const ProfileId id : noticed_) stale_[id] = 1;
}

void HouseholdLinks::Adopt(std::shared_ptr<const HouseholdModel> model) {
  model_ = std::move(model);
  for (ProfileId id = 0; id < stale_.size(); ++id) {
    stale_[id] |= population_.traits[id].blank() ? 0 : 1;
  }
}

void HouseholdLinks::Refresh(std::span<const ProfileId> ids, ProfileSet& affected) {
  std::vector<ProfileId> stale;
  for (const ProfileId id : ids) {
    if (std::exchange(stale_[id], 0) != 0) stale.push_back(id);
  }
  std::vector<std::vector<Link>> scored(stale.size());
  ParallelFor(stale.size(), 32, [&](std::size_t i) { scored[i] = Score(stale[i]); });
  for (std::size_t i = 0; i < stale.size(); ++i) Replace(stale[i], std::move(scored[i]), affected);
}

double HouseholdLinks::Between(ProfileId a, ProfileId b) const {
  const auto link = Place(links_[a], b);
  return link != links_[a].end() && link->other == b ? link->probability : 0;
}

std::vector<Link> HouseholdLinks::Score(ProfileId id) const {
  const Traits& traits = population_.traits[id];
  std::vector<Link> links;
  for (const ProfileId other : blocks_.Candidates(id)) {
    const Traits& theirs = population_.traits[other];
    // Comparing friend lists is the dear part. Skip it where no outcome could matter.
    if (model_->BestOdds(traits, theirs) < kWeakestLink) continue;
    const double probability =
        model_->Probability(traits, theirs, OverlapLevel(state_.graph().lists(), id, other));
    if (probability >= kWeakestLink) links.push_back({other, probability});
  }
  std::ranges::sort(links, {}, &Link::other);
  return links;
}

void HouseholdLinks::Replace(ProfileId id, std::vector<Link> links, ProfileSet& affected) {
  const std::vector<Link> old = std::exchange(links_[id], std::move(links));
  for (const Link& link : old) {
    if (Between(id, link.other) > 0) continue;
    links_[link.other].erase(Place(links_[link.other], id));
    affected.Insert(link.other);
  }
  for (const auto [other, probability] : links_[id]) {
    const double before = Between(other, id);
    if (before == probability) continue;
    const auto place = Place(links_[other], id);
    (before > 0 ? place : links_[other].insert(place, {id, 0}))->probability = probability;
    affected.Insert(other);
  }
}

}  // namespace kith
