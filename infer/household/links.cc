#include "infer/household/links.h"

#include <algorithm>

#include "base/parallel.h"

namespace kith {
namespace {

template <class Links>
auto PlaceOfLink(Links& links, ProfileId other) {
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
  for (const ProfileId id : changed_) since_fit_.Insert(id);
  noticed_.Clear();
  if (scorer_) Rekey(changed_);
}

bool HouseholdLinks::CatchUp(HouseholdScorer& scorer, const Slice& slice) {
  constexpr std::size_t kProfilesPerLook = 128;
  ProfileSet moved;  // all will be scored again anyway
  do {
    scorer.mutable_roster().Update(scene(), since_fit_.Take(kProfilesPerLook), moved);
  } while (!since_fit_.empty() && !slice.over());
  return since_fit_.empty();
}

void HouseholdLinks::Adopt(std::shared_ptr<HouseholdScorer> scorer) {
  CatchUp(*scorer, Slice());
  old_scorer_ = std::exchange(scorer_, std::move(scorer));
  std::ranges::fill(staleness_, Staleness::kOldFit);
}

std::optional<absl::flat_hash_map<std::uint64_t, double>> HouseholdLinks::UnderOldFit(
    std::span<const ProfileId> ids) {
  if (!old_scorer_) return std::nullopt;
  ProfileSet moved;
  old_scorer_->mutable_roster().Update(scene(), ids, moved);
  const absl::flat_hash_set<ProfileId> current(ids.begin(), ids.end());  // the rest of it is not
  absl::flat_hash_map<std::uint64_t, double> probabilities;
  for (const ProfileId id : ids) {
    std::vector<ProfileId> others = old_scorer_->roster().Candidates(scene(), id);
    std::erase_if(others, [&](ProfileId other) { return other < id || !current.contains(other); });
    for (const Link& link : old_scorer_->Links(scene(), id, others)) {
      probabilities[PairKey(id, link.other)] = link.probability;
    }
  }
  return probabilities;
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
  const auto link = PlaceOfLink(links_[a], b);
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
    links_[link.other].erase(PlaceOfLink(links_[link.other], id));
    affected.Insert(link.other);
  }
  for (const auto [other, probability] : links_[id]) {
    const double before = Between(other, id);
    if (before == probability) continue;
    const auto place = PlaceOfLink(links_[other], id);
    (before > 0 ? place : links_[other].insert(place, {id, 0}))->probability = probability;
    affected.Insert(other);
  }
}

}  // namespace kith
