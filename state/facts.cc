#include "state/facts.h"

#include <algorithm>

#include "base/text.h"
#include "kith/v1/events.pb.h"

namespace kith {
namespace {

constexpr std::size_t kFriendshipsPerLookup = 32;

// The stamp with which an event meets a fact.
Stamp Against(const Event& event, Stamp known) {
  if (event.undoes_from == 0) return event.stamp;
  const bool undone = event.undoes_from <= known.position && known.position < event.stamp.position;
  return undone ? Stamp{known.time, event.stamp.position} : known;
}

// Moves a fact's stamp on, if the event is newer.
bool Supersedes(const Event& event, Stamp& known) {
  const Stamp stamp = Against(event, known);
  if (stamp <= known) return false;
  known = stamp;
  return true;
}

std::vector<Attribute> Tidied(std::span<const AttributeView> given,
                              const std::vector<Attribute>& before) {
  std::vector<Attribute> attributes;
  for (const auto [name, value] : given) {
    if (value == kUnchangedValue) {
      const auto kept = std::ranges::find(before, Keyword(name), &Attribute::name);
      if (kept != before.end()) attributes.push_back(*kept);
    } else if (!Trimmed(value).empty()) {
      attributes.push_back({Keyword(name), std::string(Trimmed(value))});
    }
  }
  std::ranges::sort(attributes);
  const auto repeats = std::ranges::unique(attributes, {}, &Attribute::name);
  attributes.erase(repeats.begin(), repeats.end());
  return attributes;
}

}  // namespace

void FactChanges::Clear() {
  friendships.clear();
  profiles.Clear();
  standings.Clear();
  released.Clear();
  declarations.Clear();
  contacts.Clear();
  erasures.clear();
  origins = 0;
}

std::size_t Journal::size() const {
  return profiles.size() + friendships.size() + corrections.size() + lifetime_counts.size() +
         interactions.size() + erasures.size();
}

void Journal::Clear() {
  profiles.Clear();
  friendships.clear();
  corrections.clear();
  lifetime_counts.clear();
  interactions.clear();
  erasures.clear();
}

void Facts::Apply(const Event& event) {
  using enum Event::Kind;
  changes_.origins |= event.from_snapshot ? kFromSnapshot : kFromNews;
  if (event.timed && event.stamp.time > latest_) latest_ = event.stamp.time;
  if (event.is_about_pair()) return ApplyPair(event);
  if (event.kind == kProfileDeleted) return Erase(event.id);

  const ProfileId id = Mention(event.id);
  if (event.kind == kRelationshipDeclared) return ApplyRelationship(id, event);
  if (id == kNobody) return;
  if (event.kind == kProfileCreated) return ApplyAttributes(id, event);

  const bool known = !changes_.profiles.contains(id) || changes_.standings.contains(id);
  changes_.profiles.Insert(id);
  Profile& profile = Edit(id);
  if (event.kind == kConsentChanged) {
    const bool before = Consents(id);
    if (Supersedes(event, profile.consent_stamp)) profile.consents = event.allowed;
    if (Consents(id) != before) changes_.standings.Insert(id);
    if (known && !before && Consents(id)) changes_.released.Insert(id);
  } else if (Supersedes(event, profile.household_stamp)) {
    profile.household = event.label;
  }
}

void Facts::Flush() {
  FlushFriendships();
  FollowClock();
}

const Profile& Facts::profile(ProfileId id) const {
  static const Profile only_mentioned;
  return id < profiles_.size() && profiles_[id] ? *profiles_[id] : only_mentioned;
}

Time Facts::now() const {
  return latest_ ? *latest_ : std::chrono::floor<std::chrono::days>(today_);
}

bool Facts::Consents(ProfileId id) const {
  if (!names_.Exists(id)) return false;
  const Profile& known = profile(id);
  return known.consent_stamp == Stamp() ? !opt_in_ : known.consents;
}

ProfileId Facts::Mention(std::string_view name) {
  const ProfileId next = names_.size();
  const ProfileId id = names_.Intern(name);
  if (id == next) {
    changes_.profiles.Insert(id);
    if (journal_) journal_->profiles.Insert(id);
  }
  return id;
}

Profile& Facts::Edit(ProfileId id) {
  if (journal_) journal_->profiles.Insert(id);
  if (id >= profiles_.size()) profiles_.resize(id + 1);
  if (!profiles_[id]) profiles_[id] = std::make_unique<Profile>();
  return *profiles_[id];
}

void Facts::ApplyPair(const Event& event) {
  using enum Event::Kind;
  const bool of_friendship = event.kind == kFriendshipCreated || event.kind == kFriendshipRemoved;
  if (event.id == event.other) {
    self_friendships_ += of_friendship ? 1 : 0;
    return;
  }
  // Mention both ends even if one is erased, as would have happened in another order of arrival.
  names_.Prefetch(event.other);
  const ProfileId a = Mention(event.id);
  const ProfileId b = Mention(event.other);
  if (a == kNobody || b == kNobody) return;
  if (of_friendship) return ApplyFriendship(PairKey(a, b), event);
  if (event.kind == kInteraction) return ApplyInteraction(a, b, event);
  ApplyCorrection(PairKey(a, b), event);
}

void Facts::ApplyFriendship(std::uint64_t pair, const Event& event) {
  if (event.undoes_from > 0) {
    FlushFriendships();
    if (const auto known = friendships_.find(pair); known != friendships_.end()) {
      pending_.push_back({pair, {Against(event, known->second.stamp()), false}});
    }
    return;
  }
  pending_.push_back({pair, {event.stamp, event.kind == Event::Kind::kFriendshipCreated}});
  if (pending_.size() == kFriendshipsPerLookup) FlushFriendships();
  if (!event.weight) return;

  // Of two weights with one time the greater holds, so the order of a table's rows does not matter.
  LifetimeCount lifetime = interactions_.LifetimeCountOf(pair);
  if (std::pair(event.stamp.time, *event.weight) <= std::pair(lifetime.weighed_at, lifetime.weight))
    return;
  lifetime.weighed_at = event.stamp.time;
  lifetime.weight = *event.weight;
  SetLifetimeCount(pair, lifetime);
}

void Facts::ApplyInteraction(ProfileId from, ProfileId to, const Event& event) {
  const Interaction interaction{from, to, Keyword(event.label), event.weight.value_or(1)};
  if (interaction.weight == 0) return;
  ExpireInteractions();  // so that a long file never holds more than its last 90 days
  if (event.timed && interactions_.Keeps(event.stamp.time)) {
    if (!interactions_.Add(event.stamp, interaction, changes_.contacts)) return;
    if (journal_) journal_->interactions.emplace_back(event.stamp, interaction);
  }
  Count(interaction, event.stamp.time);
}

void Facts::Count(const Interaction& interaction, Time time) {
  const std::uint64_t pair = PairKey(interaction.from, interaction.to);
  LifetimeCount lifetime = interactions_.LifetimeCountOf(pair);
  lifetime.interactions += interaction.weight;
  lifetime.first = std::min(lifetime.first, time);
  SetLifetimeCount(pair, lifetime);
}

void Facts::SetLifetimeCount(std::uint64_t pair, const LifetimeCount& lifetime) {
  interactions_.SetLifetimeCount(pair, lifetime, changes_.contacts);
  if (journal_) journal_->lifetime_counts.push_back(pair);
}

void Facts::ApplyCorrection(std::uint64_t pair, const Event& event) {
  CorrectionFact& known = corrections_[pair];
  if (journal_) journal_->corrections.push_back(pair);
  if (!Supersedes(event, known.stamp)) return;
  if (std::exchange(known.correction, event.correction) == event.correction) return;
  changes_.declarations.Insert(FirstOf(pair));
  changes_.declarations.Insert(SecondOf(pair));
}

void Facts::ApplyAttributes(ProfileId id, const Event& event) {
  changes_.profiles.Insert(id);
  Profile& profile = Edit(id);
  std::optional<Time> created_at = event.created_at;
  if (!created_at && event.timed) created_at = event.stamp.time;
  if (created_at && (!profile.created_at || created_at < profile.created_at)) {
    profile.created_at = created_at;
  }
  if (!Supersedes(event, profile.attributes_stamp)) return;
  profile.attributes = Tidied(event.attributes, profile.attributes);
  const auto age = StatedAge::Of(profile.attributes);
  if (std::exchange(profile.age, age) != age) changes_.standings.Insert(id);
  has_birth_dates_ |= age.born.has_value();
}

void Facts::ApplyRelationship(ProfileId id, const Event& event) {
  const bool names_partner = !event.other.empty() && event.other != event.id &&
                             event.status != v1::unknown && event.status != v1::single;
  ProfileId partner = names_partner ? Mention(event.other) : kNobody;
  if (id == kNobody) return;
  if (names_partner && partner == kNobody) partner = kSomeoneErased;

  Profile& profile = Edit(id);
  if (!Supersedes(event, profile.relationship_stamp)) return;
  if (profile.status != event.status || profile.partner != partner)
    changes_.declarations.Insert(id);
  profile.status = event.status;
  profile.partner = partner;
}

void Facts::Erase(std::string_view name) {
  const ProfileId id = names_.Find(name);
  const ErasureHash hash = names_.Erase(name);
  if (journal_) journal_->erasures.push_back(hash);
  if (id == kNobody) return;
  Edit(id);
  profiles_[id].reset();
  interactions_.Hide(id, changes_.contacts);
  changes_.profiles.Insert(id);
  changes_.standings.Insert(id);
  changes_.erasures.push_back({id, std::string(name)});
}

void Facts::FlushFriendships() {
  for (const PendingFriendship& pending : pending_) friendships_.prefetch(pending.pair);
  for (const auto& [pair, fact] : pending_) {
    FriendshipFact& known = friendships_[pair];
    if (fact.stamp() <= known.stamp()) continue;
    if (fact.present != known.present) {
      changes_.friendships.push_back({FirstOf(pair), SecondOf(pair), fact.present ? 1 : -1});
    }
    known = fact;
    if (journal_) journal_->friendships.push_back(pair);
  }
  pending_.clear();
}

void Facts::FollowClock() {
  ExpireInteractions();

  // People grow a year older at midnight. The date can also go back, once: at the first event time.
  const Time date = std::chrono::floor<std::chrono::days>(now());
  const Time before = std::exchange(ages_checked_at_, date).value_or(date);
  if (date == before || !has_birth_dates_) return;
  for (ProfileId id = 0; id < profiles_.size(); ++id) {
    if (Age(id) != profile(id).age.At(before)) changes_.standings.Insert(id);
  }
}

void Facts::SweepErased() {
  const auto gone = [&](ProfileId a, ProfileId b) {
    return !names_.Exists(a) || !names_.Exists(b);
  };
  const auto sweep = [&](auto& facts, std::vector<std::uint64_t> Journal::* unsaved) {
    absl::erase_if(facts, [&](const auto& entry) {
      if (!gone(FirstOf(entry.first), SecondOf(entry.first))) return false;
      if (journal_) ((*journal_).*unsaved).push_back(entry.first);
      return true;
    });
  };
  sweep(friendships_, &Journal::friendships);
  sweep(corrections_, &Journal::corrections);
  sweep(interactions_.mutable_lifetime_counts(), &Journal::lifetime_counts);
  interactions_.DropIf([&](const Interaction& entry) { return gone(entry.from, entry.to); },
                       changes_.contacts, [&](Stamp stamp) { ForgetInteraction(stamp); });
}

void Facts::ExpireInteractions() {
  if (latest_) {
    interactions_.AdvanceTo(*latest_, changes_.contacts,
                            [&](Stamp stamp) { ForgetInteraction(stamp); });
  }
}

void Facts::ForgetInteraction(Stamp stamp) {
  if (journal_) journal_->interactions.emplace_back(stamp, std::nullopt);
}

}  // namespace kith
