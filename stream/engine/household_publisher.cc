#include "stream/engine/household_publisher.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "infer/household/evidence.h"
#include "infer/household/grouping.h"

namespace kith {
namespace {

constexpr std::size_t kMaxNamedHousemates = 20;

Housemates NamedHousemates(ProfileId id, const Housemates& members) {
  Housemates named;
  for (auto other = members.begin(); other != members.end() && named.size() < kMaxNamedHousemates;
       ++other) {
    if (*other != id) named.push_back(*other);
  }
  return named;
}

template <class Key>
void Unlist(absl::flat_hash_map<Key, std::vector<ProfileId>>& lists, const Key& key, ProfileId id) {
  const auto list = lists.find(key);
  if (list != lists.end() && std::erase(list->second, id) > 0 && list->second.empty()) {
    lists.erase(list);
  }
}

}  // namespace

HouseholdPublisher::HouseholdPublisher(const State& state, const EngineOptions& options,
                                       HouseholdLinks* links, std::uint64_t made)
    : Publisher(Topic::kHouseholds, state, options),
      links_(*links),
      made_(made),
      entries_(state.names().size()) {
  for (ProfileId id = 0; id < entries_.size(); ++id) Relabel(id);
}

std::optional<HouseholdPublisher::Verdict> HouseholdPublisher::operator[](ProfileId id) const {
  if (entries_[id].household == 0) return std::nullopt;
  return Verdict{Spelt(entries_[id].household), entries_[id].probability};
}

Housemates HouseholdPublisher::MembersOf(HouseholdId household) const {
  const auto found = members_.find(household);
  Housemates members = found == members_.end() ? Housemates() : found->second;
  std::erase_if(members, [&](ProfileId id) { return !facts().Consents(id); });
  state().names().Sort(members);
  return members;
}

std::optional<v1::HouseholdVerdict> HouseholdPublisher::Describe(ProfileId id) const {
  if (entries_[id].household == 0 || !facts().Consents(id)) return std::nullopt;
  return Describe(id, MembersOf(entries_[id].household));
}

v1::HouseholdVerdict HouseholdPublisher::Describe(ProfileId id, const Housemates& members) const {
  const Entry& entry = entries_[id];
  const Housemates housemates = NamedHousemates(id, members);
  v1::HouseholdVerdict record;
  record.set_id(NameOf(id));
  record.set_household(Spelt(entry.household));
  record.set_probability(entry.probability);
  record.set_declared(entry.declared);
  for (const ProfileId other : housemates) record.add_housemates(NameOf(other));
  if (entry.declared || !Ready()) return record;
  for (const auto& [feature, weight] : EvidenceFor(links_, id, housemates)) {
    auto* added = record.add_evidence();
    added->set_feature(feature);
    added->set_weight(weight);
  }
  return record;
}

bool HouseholdPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::HouseholdVerdict&>(value);
  const ProfileId id = NumberOf(record.id());
  const HouseholdId household = ParseHouseholdId(record.household());
  if (!state().names().Exists(id) || household == 0) return false;

  Entry& entry = entries_[id];
  entry.household = household;
  entry.probability = entry.published_probability = record.probability();
  entry.declared = record.declared();
  for (const std::string& housemate : record.housemates()) {
    entry.named = StableHash(housemate, entry.named);
    entry.lost_someone_withheld |= !facts().Consents(NumberOf(housemate));
  }
  members_[household].push_back(id);
  return true;
}

void HouseholdPublisher::Mark(const StepChanges& changes, Cause cause) {
  entries_.resize(state().names().size());
  for (const ProfileId id : changes.facts.profiles) {
    Relabel(id);
    Dirty(id, cause);
  }
  for (const ProfileId id : changes.facts.released)
    entries_[id].returning = entries_[id].household == 0;
  for (const ProfileId id : changes.facts.parted) {
    entries_[id].corrected = true;
    Dirty(id, cause);
  }
  for (const ProfileId id : links_.noticed()) Dirty(id, cause);
}

void HouseholdPublisher::Relabel(ProfileId id) {
  const auto& traits = links_.scene().population.traits[id];
  const std::uint64_t label = traits ? traits->household : 0;
  if (label == entries_[id].label) return;
  Unlist(declarations_, std::exchange(entries_[id].label, label), id);
  if (label != 0) declarations_[label].push_back(id);
}

void HouseholdPublisher::Prepare(std::span<const ProfileId> ids) {
  for (const Cause cause : {Cause::kGraph, Cause::kBackfill, Cause::kModel}) {
    Group some;
    std::ranges::copy_if(ids, std::back_inserter(some),
                         [&](ProfileId id) { return dirty()[id].cause == cause; });
    // With those whom their regions will reach, who would otherwise be scored one at a time.
    for (region_.Clear(); !some.empty();) {
      Refresh(some, cause);
      for (const ProfileId id : std::exchange(some, {})) {
        for (const auto [other, probability] : links_[id]) {
          if (probability >= kHousemateBar && dirty()[other].cause == cause &&
              region_.Insert(other))
            some.push_back(other);
        }
      }
    }
  }
}

void HouseholdPublisher::Refresh(std::span<const ProfileId> ids, Cause cause) {
  affected_.Clear();
  links_.Refresh(ids, affected_);
  for (const ProfileId id : affected_) Dirty(id, cause);
}

void HouseholdPublisher::Judge(ProfileId id, DirtyMark mark) {
  Group region = GatherRegion(id, mark);
  for (const ProfileId member : region) {
    if (!facts().Consents(member)) Leave(member);
  }
  std::erase_if(region, [&](ProfileId member) { return !facts().Consents(member); });
  state().names().Sort(region);
  for (const std::vector<Group>& tangle : Tangles(Regroup(region), Published()))
    Settle(tangle, mark);
}

// Everyone whose household can depend on the seed's: those reached through a strong link, a
// published household or a declared one. All their links are brought up to date on the way.
HouseholdPublisher::Group HouseholdPublisher::GatherRegion(ProfileId seed, DirtyMark& mark) {
  region_.Clear();
  region_.Insert(seed);
  for (std::size_t next = 0; next < region_.size(); ++next) {
    const ProfileId id = region_[next];
    Refresh({&id, 1}, std::max(mark.cause, dirty()[id].cause));
    for (const auto [other, probability] : links_[id]) {
      if (probability >= kHousemateBar) region_.Insert(other);
    }
    const auto add_once = [&](const auto& lists, const auto& key) {
      const auto list = lists.find(key);
      if (list == lists.end()) return;
      // Only its first member adds the rest, so that a large household does not cost its square.
      region_.Insert(list->second.front());
      if (id != list->second.front()) return;
      for (const ProfileId member : list->second) region_.Insert(member);
    };
    add_once(members_, entries_[id].household);
    add_once(declarations_, entries_[id].label);
  }
  for (const ProfileId id : region_) mark |= dirty().Clean(id);
  return {region_.begin(), region_.end()};
}

std::vector<HouseholdPublisher::Group> HouseholdPublisher::Regroup(const Group& region) const {
  if (region.size() == 1) return {region};
  absl::flat_hash_map<ProfileId, std::uint32_t> places;
  for (const ProfileId id : region) places.emplace(id, places.size());
  std::vector<std::uint64_t> declared;
  std::vector<ScoredPair> pairs;
  for (std::uint32_t a = 0; a < region.size(); ++a) {
    declared.push_back(entries_[region[a]].label);
    for (const auto [other, probability] : links_[region[a]]) {
      const auto b = places.find(other);
      if (b != places.end() && b->second > a) pairs.push_back({a, b->second, probability});
    }
  }
  std::function<bool(std::uint32_t, std::uint32_t)> apart;
  if (!facts().corrections().empty()) {
    apart = [&](std::uint32_t a, std::uint32_t b) {
      return facts().AreNotHousemates(region[a], region[b]);
    };
  }
  const std::vector<std::uint32_t> leaders = GroupByAverageLink(std::move(declared), pairs, apart);
  std::vector<Group> groups(region.size());
  for (std::uint32_t place = 0; place < region.size(); ++place)
    groups[leaders[place]].push_back(region[place]);
  std::erase_if(groups, [](const Group& group) { return group.empty(); });
  return groups;
}

// Publishes `groups` in place of the households that their members are in, unless those stay.
void HouseholdPublisher::Settle(std::span<const Group> groups, DirtyMark mark) {
  const Cause cause = CauseOf(groups, mark);
  Occasion occasion;
  for (const Group& group : groups) {
    for (const ProfileId id : group)
      occasion.corrected |= std::exchange(entries_[id].corrected, false) || IsRuledOut(id);
  }
  std::vector<Group> kept;
  if (KeepsPublished(groups, cause)) {
    for (const Group& group : groups) {
      for (const ProfileId id : group) {
        const Group& members = members_[entries_[id].household];
        if (id == members.front()) state().names().Sort(kept.emplace_back(members));
      }
    }
    groups = kept;
  }
  // One who is back takes the id that they had, if nobody else has it.
  const auto claimed = [&](ProfileId id) {
    const Entry& entry = entries_[id];
    return entry.household != 0 || members_.contains(entry.former) ? entry.household : entry.former;
  };
  const std::vector<HouseholdId> households = InheritIds(groups, claimed, facts(), made_);
  for (const Group& group : groups) {
    for (const ProfileId id : group) members_.erase(entries_[id].household);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    members_[households[i]] = groups[i];
    occasion.returning = false;  // only the household that someone is back in keeps quiet
    for (const ProfileId id : groups[i])
      occasion.returning |= std::exchange(entries_[id].returning, false);
    for (const ProfileId id : groups[i]) Write(id, households[i], groups[i], cause, occasion);
  }
}

// Whether a correction parts it from a published housemate.
bool HouseholdPublisher::IsRuledOut(ProfileId id) const {
  if (facts().corrections().empty() || Declares(id)) return false;
  const auto members = members_.find(entries_[id].household);
  return members != members_.end() && std::ranges::any_of(members->second, [&](ProfileId other) {
           return facts().AreNotHousemates(id, other);
         });
}

// Whether a new profile, an erasure or a declaration leaves no choice, whatever margins and holds
// say.
bool HouseholdPublisher::IsCompelled(std::span<const Group> groups) const {
  absl::flat_hash_set<HouseholdId> declared_households;
  for (const Group& group : groups) {
    HouseholdId declared = 0;
    for (const ProfileId id : group) {
      const Entry& entry = entries_[id];
      if (entry.household == 0 || entry.lost_someone_withheld || entry.declared != Declares(id) ||
          IsRuledOut(id))
        return true;
      if (!entry.declared || entry.household == declared) continue;
      if (std::exchange(declared, entry.household) != 0 ||
          !declared_households.insert(declared).second)
        return true;
    }
  }
  return false;
}

// Those who declared stay as they are, so a large declared household does not cost its square.
HouseholdPublisher::Gain HouseholdPublisher::GainOf(
    std::span<const Group> groups,
    absl::FunctionRef<double(ProfileId, ProfileId)> probability) const {
  absl::flat_hash_map<ProfileId, const Group*> group_of;
  for (const Group& group : groups) {
    for (const ProfileId id : group) group_of.emplace(id, &group);
  }
  const auto published = [&](ProfileId id) -> const Group& {
    return members_.at(entries_[id].household);
  };
  Gain gain;
  for (const Group& group : groups) {
    for (const ProfileId id : group) {
      if (Declares(id)) continue;
      for (const ProfileId other : group) {
        if (entries_[other].household == entries_[id].household) continue;
        gain.sum +=
            probability(id, other) - BarToMerge(published(id).size(), published(other).size());
        ++gain.pairs;
      }
      for (const ProfileId other : published(id)) {
        if (group_of[other] == &group) continue;
        gain.sum += BarToMerge(group.size(), group_of[other]->size()) - probability(id, other);
        ++gain.pairs;
        gain.parts = true;
      }
    }
  }
  return gain;
}

// A regrouping is the new fit's doing unless the old one favours it too, by the margin.
Cause HouseholdPublisher::CauseOf(std::span<const Group> groups, DirtyMark mark) {
  if (!mark.ambiguous() || IsCompelled(groups)) return mark.cause;
  if (GainOf(groups, [](ProfileId, ProfileId) { return 0; }).pairs == 0) return mark.cause;
  const auto old = links_.UnderOldFit(groups | std::views::join | std::ranges::to<Group>());
  if (!old) return mark.cause;
  const Gain gain = GainOf(groups, [&](ProfileId a, ProfileId b) {
    const auto found = old->find(PairKey(a, b));
    return found == old->end() ? 0 : found->second;
  });
  return gain.sum < margin() * gain.pairs ? Cause::kModel : mark.cause;
}

bool HouseholdPublisher::KeepsPublished(std::span<const Group> groups, Cause cause) {
  const auto probability = [&](ProfileId a, ProfileId b) { return links_.Between(a, b); };
  const Gain gain = IsCompelled(groups) ? Gain() : GainOf(groups, probability);
  const bool too_close = gain.pairs > 0 && margin() > 0 && gain.sum < margin() * gain.pairs;
  bool held = false;
  for (const ProfileId id : groups | std::views::join)
    held |= gain.parts && !too_close && MustHold(id, cause);
  if (held) return true;
  for (const ProfileId id : groups | std::views::join) waits().End(id);
  return too_close;
}

void HouseholdPublisher::Write(ProfileId id, HouseholdId household, const Group& group, Cause cause,
                               Occasion occasion) {
  const Group housemates = NamedHousemates(id, group);
  Entry& entry = entries_[id];
  const Entry before = entry;
  entry.household = household;
  entry.named = entry.former = 0;
  for (const ProfileId other : housemates) entry.named = StableHash(NameOf(other), entry.named);
  entry.declared = Declares(id);
  entry.probability = entry.declared ? 1 : ProbabilityOfLivingWith(links_, id, group);
  entry.lost_someone_withheld = false;
  if (household == before.household && entry.named == before.named &&
      entry.declared == before.declared &&
      std::abs(entry.probability - before.published_probability) < kProbabilityStep) {
    return;
  }

  entry.published_probability = entry.probability;
  if (auto* record = Put<v1::HouseholdVerdict>(NameOf(id), before.household != 0))
    *record = Describe(id, group);

  const bool alone = housemates.empty();
  if (household == before.household || before.lost_someone_withheld || occasion.returning ||
      (alone && before.household == 0)) {
    return;
  }
  if (v1::Change* change =
          Announce(id, alone ? v1::Change::household_left : v1::Change::household_joined, cause)) {
    change->set_before(Spelt(before.household));
    change->set_after(Spelt(household));
    change->set_probability(entry.probability);
    change->set_reason(entry.declared ? "declared" : Summary(EvidenceFor(links_, id, housemates)));
    // A new model may give a declared household another id, though nobody has declared anything.
    const bool stands = entry.declared && before.declared && cause != Cause::kModel;
    if (entry.declared != before.declared || stands || occasion.corrected)
      change->set_cause(ToMessage(AsDeclared(cause)));
  }
}

void HouseholdPublisher::Leave(ProfileId id) {
  waits().End(id);
  const Entry before = std::exchange(entries_[id], {});
  const HouseholdId household = before.household;
  if (state().names().Exists(id)) entries_[id].former = household == 0 ? before.former : household;
  if (household == 0) return;
  Withdraw(NameOf(id));
  for (const ProfileId member : members_[household]) {
    entries_[member].lost_someone_withheld = member != id;
  }
  Unlist(members_, household, id);
}

}  // namespace kith
