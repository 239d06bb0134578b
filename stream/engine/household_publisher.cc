#include "stream/engine/household_publisher.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "infer/household/evidence.h"
#include "infer/household/grouping.h"

namespace kith {
namespace {

constexpr std::size_t kMaxNamedHousemates = 20;

// Scrambled one to one, so that ids are unique, never 0, and do not look like a sequence.
std::uint64_t NthHouseholdId(std::uint64_t n) {
  n *= 0x9e3779b97f4a7c15;
  return n ^ n >> 29;
}

std::string Spelt(std::uint64_t household) {
  return household == 0 ? "" : fmt::format("h{:016x}", household);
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

void HouseholdPublisher::NoticeFit() {
  for (ProfileId id = 0; id < entries_.size(); ++id) {
    if (!links_.population().traits[id].blank()) Dirty(id, Dirt::kModel);
  }
}

bool HouseholdPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::HouseholdVerdict&>(value);
  const ProfileId id = NumberOf(record.id());
  const std::string& spelt = record.household();
  std::uint64_t household = 0;
  if (!spelt.empty()) std::from_chars(spelt.data() + 1, spelt.data() + spelt.size(), household, 16);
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

void HouseholdPublisher::Mark(const StepChanges& changes) {
  entries_.resize(state().names().size());
  for (const ProfileId id : changes.facts.profiles) {
    Relabel(id);
    Dirty(id);
  }
  for (const ProfileId id : links_.noticed()) Dirty(id);
}

void HouseholdPublisher::Relabel(ProfileId id) {
  const std::string label = facts().Consents(id) ? facts().profile(id).household : "";
  if (label == entries_[id].label) return;
  Unlist(declarations_, std::exchange(entries_[id].label, label), id);
  if (!label.empty()) declarations_[label].push_back(id);
}

void HouseholdPublisher::Prepare(std::span<const ProfileId> ids) {
  for (const Dirt dirt : {Dirt::kEvents, Dirt::kModel}) {
    Group some;
    std::ranges::copy_if(ids, std::back_inserter(some),
                         [&](ProfileId id) { return dirty()[id] == dirt; });
    Refresh(some, dirt);
  }
}

void HouseholdPublisher::Refresh(std::span<const ProfileId> ids, Dirt dirt) {
  affected_.Clear();
  links_.Refresh(ids, affected_);
  for (const ProfileId id : affected_) Dirty(id, dirt);
}

void HouseholdPublisher::Judge(ProfileId id, Dirt dirt) {
  Group region = GatherRegion(id, dirt);
  for (const ProfileId member : region) {
    if (!facts().Consents(member)) Leave(member);
  }
  std::erase_if(region, [&](ProfileId member) { return !facts().Consents(member); });
  state().names().Sort(region);
  const std::vector<Group> groups = Regroup(region);

  // New groups that share a published household stand or fall together.
  std::vector<std::size_t> leader(groups.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](std::size_t group) {
    while (leader[group] != group) group = leader[group] = leader[leader[group]];
    return group;
  };
  absl::flat_hash_map<std::uint64_t, std::size_t> first_heir;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const ProfileId member : groups[group]) {
      if (entries_[member].household == 0) continue;
      const std::size_t heir =
          first_heir.try_emplace(entries_[member].household, group).first->second;
      leader[find(group)] = find(heir);
    }
  }
  std::vector<std::vector<Group>> tangles(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    tangles[find(group)].push_back(groups[group]);
  }
  for (const std::vector<Group>& tangle : tangles) {
    if (!tangle.empty()) Settle(tangle, dirt);
  }
}

// Everyone whose household can depend on the seed's: those reached through a strong link, a
// published household or a declared one. All their links are brought up to date on the way.
HouseholdPublisher::Group HouseholdPublisher::GatherRegion(ProfileId seed, Dirt& dirt) {
  region_.Clear();
  region_.Insert(seed);
  for (std::size_t next = 0; next < region_.size(); ++next) {
    const ProfileId id = region_[next];
    Refresh({&id, 1}, std::max(dirt, dirty()[id]));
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
  for (const ProfileId id : region_) dirt = std::max(dirt, dirty().Clean(id));
  return {region_.begin(), region_.end()};
}

std::vector<HouseholdPublisher::Group> HouseholdPublisher::Regroup(const Group& region) const {
  if (region.size() == 1) return {region};
  absl::flat_hash_map<ProfileId, std::uint32_t> places;
  for (const ProfileId id : region) places.emplace(id, places.size());
  std::vector<ScoredPair> pairs;
  for (std::uint32_t a = 0; a < region.size(); ++a) {
    for (const auto [other, probability] : links_[region[a]]) {
      const auto b = places.find(other);
      if (b == places.end() || b->second < a || Declares(region[a]) || Declares(other)) continue;
      pairs.push_back({a, b->second, probability});
    }
  }
  const auto leaders = GroupByAverageLink(static_cast<std::uint32_t>(region.size()), pairs);

  std::vector<Group> groups(region.size());
  absl::flat_hash_map<std::string, std::uint32_t> declared_leaders;
  for (std::uint32_t place = 0; place < region.size(); ++place) {
    const ProfileId id = region[place];
    groups[Declares(id) ? declared_leaders.try_emplace(entries_[id].label, place).first->second
                        : leaders[place]]
        .push_back(id);
  }
  std::erase_if(groups, [](const Group& group) { return group.empty(); });
  return groups;
}

// Publishes `groups` in place of the households that their members are in, unless those stay.
void HouseholdPublisher::Settle(std::span<const Group> groups, Dirt dirt) {
  std::vector<Group> kept;
  if (KeepsPublished(groups, dirt)) {
    for (const Group& group : groups) {
      for (const ProfileId id : group) {
        const Group& members = members_[entries_[id].household];
        if (id == members.front()) state().names().Sort(kept.emplace_back(members));
      }
    }
    groups = kept;
  }
  const std::vector<std::uint64_t> households = InheritIds(groups);
  for (const Group& group : groups) {
    for (const ProfileId id : group) members_.erase(entries_[id].household);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    members_[households[i]] = groups[i];
    for (const ProfileId id : groups[i]) Write(id, households[i], groups[i], dirt);
  }
}

bool HouseholdPublisher::KeepsPublished(std::span<const Group> groups, Dirt dirt) {
  absl::flat_hash_map<ProfileId, const Group*> group_of;
  bool compelled = false;  // by something that no margin or hold may delay
  for (const Group& group : groups) {
    for (const ProfileId id : group) {
      const Entry& entry = entries_[id];
      compelled |=
          entry.household == 0 || entry.lost_someone_withheld || entry.declared || Declares(id);
      group_of.emplace(id, &group);
    }
  }

  // Over the pairs that would be joined or parted: by how much does the model favour that?
  double gain = 0;
  double pairs = 0;
  bool parts = false;
  for (std::size_t i = 0; !compelled && i < groups.size(); ++i) {
    for (const ProfileId id : groups[i]) {
      for (const ProfileId other : groups[i]) {
        if (entries_[other].household == entries_[id].household) continue;
        gain += links_.Between(id, other) - kHousemateBar;
        ++pairs;
      }
      for (const ProfileId other : members_[entries_[id].household]) {
        if (group_of[other] == &groups[i]) continue;
        gain += kHousemateBar - links_.Between(id, other);
        ++pairs;
        parts = true;
      }
    }
  }
  const bool too_close = pairs > 0 && margin() > 0 && gain < margin() * pairs;
  bool waits = false;
  for (const Group& group : groups) {
    for (const ProfileId id : group) waits |= parts && !too_close && MustWait(id, dirt);
  }
  if (waits) return true;
  for (const auto& member : group_of) holds().Release(member.first);
  return too_close;
}

// Each published id goes to the group with most of its members. Between equals it goes to those
// whose profile changed longest ago, since the others are likelier to have moved.
std::vector<std::uint64_t> HouseholdPublisher::InheritIds(std::span<const Group> groups) {
  struct Claim {
    int members = 0;
    Stamp settled = {Time::max(), 0};
  };
  absl::flat_hash_map<std::pair<std::size_t, std::uint64_t>, Claim> claims;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const ProfileId id : groups[group]) {
      if (entries_[id].household == 0) continue;
      Claim& claim = claims[{group, entries_[id].household}];
      ++claim.members;
      const Profile& profile = facts().profile(id);
      claim.settled =
          std::min(claim.settled, std::max(profile.attributes_stamp, profile.household_stamp));
    }
  }
  std::vector<std::tuple<int, Stamp, std::size_t, std::uint64_t>> order;
  for (const auto& [key, claim] : claims) {
    order.emplace_back(-claim.members, claim.settled, key.first, key.second);
  }
  std::ranges::sort(order);

  std::vector<std::uint64_t> households(groups.size());
  absl::flat_hash_set<std::uint64_t> taken;
  for (const auto& [members, settled, group, household] : order) {
    if (households[group] == 0 && taken.insert(household).second) households[group] = household;
  }
  for (std::uint64_t& household : households) {
    if (household == 0) household = NthHouseholdId(++made_);
  }
  return households;
}

void HouseholdPublisher::Write(ProfileId id, std::uint64_t household, const Group& group,
                               Dirt dirt) {
  Group housemates;
  for (auto other = group.begin(); other != group.end() && housemates.size() < kMaxNamedHousemates;
       ++other) {
    if (*other != id) housemates.push_back(*other);
  }
  Entry& entry = entries_[id];
  const Entry before = entry;
  entry.household = household;
  entry.named = 0;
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
  const auto evidence = [&] {
    return entry.declared ? std::vector<Evidence>() : EvidenceFor(state(), links_, id, housemates);
  };
  if (auto* record = Put<v1::HouseholdVerdict>(NameOf(id), before.household != 0)) {
    record->set_id(NameOf(id));
    record->set_household(Spelt(household));
    record->set_probability(entry.probability);
    record->set_declared(entry.declared);
    for (const ProfileId other : housemates) record->add_housemates(NameOf(other));
    for (const auto& [feature, weight] : evidence()) {
      auto* added = record->add_evidence();
      added->set_feature(feature);
      added->set_weight(weight);
    }
  }

  const bool alone = housemates.empty();
  if (household == before.household || before.lost_someone_withheld ||
      (alone && before.household == 0)) {
    return;
  }
  if (v1::Change* change =
          Announce(id, alone ? v1::Change::household_left : v1::Change::household_joined, dirt)) {
    change->set_before(Spelt(before.household));
    change->set_after(Spelt(household));
    change->set_probability(entry.probability);
    change->set_reason(entry.declared ? "declared" : Summary(evidence()));
    if (entry.declared || before.declared) change->set_cause(v1::Change::declared);
  }
}

void HouseholdPublisher::Leave(ProfileId id) {
  const std::uint64_t household = std::exchange(entries_[id], {}).household;
  if (household == 0) return;
  Withdraw(NameOf(id));
  for (const ProfileId member : members_[household]) {
    entries_[member].lost_someone_withheld = member != id;
  }
  Unlist(members_, household, id);
}

}  // namespace kith
