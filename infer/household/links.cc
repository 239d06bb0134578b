#include "infer/household/links.h"

#include <algorithm>

#include "base/parallel.h"

namespace kith {
namespace {

template <class Links>
auto Place(Links& links, ProfileId other) {
  return std::ranges::lower_bound(links, other, {}, &Link::other);
}

}  // namespace

void HouseholdLinks::Notice(const StepChanges& changes) {
  changed_.Clear();
  population_.Update(state_.facts(), changes.facts.profiles, changed_);
  links_.resize(population_.size());
  staleness_.resize(population_.size());
  for (const FriendshipChange& change : changes.facts.friendships) {
    changed_.Insert(change.a);
    changed_.Insert(change.b);
  }
  for (const ProfileId id : changed_) since_snapshot_.Insert(id);
  noticed_.Clear();
  if (scorer_) Rekey(changed_);
}

Population HouseholdLinks::TakeSnapshot() {
  since_snapshot_.Clear();
  return population_;
}

void HouseholdLinks::Adopt(std::unique_ptr<HouseholdScorer> scorer) {
  scorer_ = std::move(scorer);
  noticed_.Clear();
  Rekey(since_snapshot_);
  for (ProfileId id = 0; id < links_.size(); ++id) {
    if (!scorer_->roster().Lists(id) && links_[id].empty()) continue;
    staleness_[id] = Staleness::kOldFit;
    noticed_.Insert(id);
  }
}

void HouseholdLinks::Rekey(const ProfileSet& ids) {
  Roster& roster = scorer_->mutable_roster();
  roster.Update(scene(), {ids.begin(), ids.end()}, noticed_);
  for (const ProfileId id : ids) {
    if (roster.Lists(id) || !links_[id].empty()) noticed_.Insert(id);
  }
  for (const ProfileId id : noticed_) staleness_[id] = Staleness::kOldFacts;
}

void HouseholdLinks::Refresh(std::span<const ProfileId> ids, ProfileSet& affected) {
  std::vector<ProfileId> stale;
  std::ranges::copy_if(ids, std::back_inserter(stale),
                       [&](ProfileId id) { return staleness_[id] != Staleness::kFresh; });
  std::vector<std::vector<Link>> scored(stale.size());
  ParallelFor(stale.size(), 32, [&](std::size_t i) { scored[i] = Score(stale[i]); });
  for (std::size_t i = 0; i < stale.size(); ++i) {
    Replace(stale[i], std::move(scored[i]), affected);
    staleness_[stale[i]] = Staleness::kFresh;
  }
}

double HouseholdLinks::Between(ProfileId a, ProfileId b) const {
  const auto link = Place(links_[a], b);
  return link != links_[a].end() && link->other == b ? link->probability : 0;
}

std::vector<Link> HouseholdLinks::Score(ProfileId id) const {
  const auto settled = [&](ProfileId other) {
    return staleness_[id] == Staleness::kOldFit && staleness_[other] == Staleness::kFresh;
  };
  std::vector<ProfileId> candidates = scorer_->roster().Candidates(scene(), id);
  std::erase_if(candidates, settled);
  std::vector<Link> links = scorer_->Links(scene(), id, candidates);
  std::ranges::copy_if(links_[id], std::back_inserter(links), settled, &Link::other);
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
