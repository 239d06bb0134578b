#include "state/facts.h"

#include <algorithm>

#include "base/text.h"
#include "kith/v1/events.pb.h"

namespace kith {
namespace {

constexpr std::size_t kFriendshipsPerLookup = 32;

// Moves a fact's stamp on, if the event is newer.
bool Supersedes(const Event& event, Stamp& known) {
  const std::optional<Stamp> stamp = event.Over(known);
  if (stamp) known = *stamp;
  return stamp.has_value();
}

}  // namespace

void FactChanges::Clear() {
  friendships.clear();
  profiles.Clear();
  standings.Clear();
  released.Clear();
  declarations.Clear();
  parted.Clear();
  contacts.Clear();
  erasures.clear();
  returns.Clear();
  origins = 0;
}

std::size_t Journal::size() const {
  return profiles.size() + friendships.size() + corrections.size() + lifetime_counts.size() +
         interactions.size() + erasures.size() + ends.size();
}

void Journal::Clear() {
  profiles.Clear();
  friendships.clear();
  corrections.clear();
  lifetime_counts.clear();
  interactions.clear();
  ends.clear();
  erasures.clear();
}

void Facts::Apply(const Event& event) {
  using enum Event::Kind;
  changes_.origins |= event.from_snapshot ? kFromSnapshot : kFromNews;
  if (event.timed && event.stamp.time > latest_) latest_ = event.stamp.time;
  if (event.is_about_pair()) return ApplyPair(event);
  if (event.kind == kProfileDeleted) return Erase(event.id, std::max(event.stamp.time, event.due));
  if (event.kind == kProfileCreated) NoteCreation(event);

  const ProfileId id = Mention(event.id, event.stamp.time);
  if (event.kind == kRelationshipDeclared) return ApplyRelationship(id, event);
  if (id == kNobody) return;
  changes_.profiles.Insert(id);
  if (event.kind == kProfileCreated) return ApplyAttributes(id, event);

  Profile& profile = Edit(id);
  if (event.kind == kConsentChanged && event.merges) {
    if (profile.consent_stamp != Stamp()) return;
    profile.consent_stamp.position = 1;  // which any word of their own outranks
    profile.consents = event.allowed;
  } else if (event.kind == kConsentChanged) {
    if (Supersedes(event, profile.consent_stamp)) profile.consents = event.allowed;
  } else if (event.kind == kActivityChanged) {
    if (Supersedes(event, profile.activity_stamp)) profile.inactive = !event.allowed;
  } else if (Supersedes(event, profile.household_stamp)) {
    profile.household = MeansUnknown(event.label) ? "" : event.label;
  }
}

void Facts::Flush() {
  FlushFriendships();
  FollowClock();
  if (!returning_.empty()) FlushReturns();
  ReviewStandings();
}

void Facts::Await(Awaited awaited) {
  awaited_.age |= awaited.age;
  awaited_.consent |= awaited.consent;
}

void Facts::SetLive(bool live, Duration wait) {
  live_ = live;
  wait_ = live ? wait : Duration();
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
  if (known.hidden() || (awaited_.age && !known.age_read_at)) return false;
  if (!waiting_.empty() && waiting_.contains(id)) return false;
  return known.consent_stamp == Stamp() ? !awaited_.consent : known.consents;
}

ProfileId Facts::Mention(std::string_view name, Time time) {
  const ProfileId next = names_.size();
  const ProfileId id = names_.Intern(name);
  if (id == kNobody) return MentionBarred(name, time);
  if (id == next) {
    changes_.profiles.Insert(id);
    if (journal_) journal_->profiles.Insert(id);
  }
  return returned_.empty() || time > VoidUpTo(id) ? id : kNobody;
}

Profile& Facts::Edit(ProfileId id) {
  unreviewed_.Insert(id);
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
  const std::uint64_t barred = barred_mentions_;
  const ProfileId a = Mention(event.id, event.stamp.time);
  const ProfileId b = Mention(event.other, event.stamp.time);
  if (a == kNobody || b == kNobody) return;
  if (of_friendship) return ApplyFriendship(PairKey(a, b), event, barred == barred_mentions_);
  if (event.kind == kInteraction) return ApplyInteraction(a, b, event);
  ApplyCorrection(PairKey(a, b), event);
}

void Facts::ApplyFriendship(std::uint64_t pair, const Event& event, bool seen) {
  if (event.tombstone) {
    FlushFriendships();
    const FriendshipFact* const known = friendships_.Find(pair);
    if (!known || !known->present) return;
    if (const auto stamp = event.Over(known->stamp()))
      pending_.push_back({pair, {*stamp, false}, seen});
    return;
  }
  pending_.push_back({pair, {event.stamp, event.kind == Event::Kind::kFriendshipCreated}, seen});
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
    if (sweep_) sweep_->NoteInteraction(*this, event.stamp, interaction);
  } else if (event.may_repeat) {
    return;  // the log can no longer tell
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
  const Correction before = std::exchange(known.correction, event.correction);
  for (const ProfileId id : {FirstOf(pair), SecondOf(pair)}) {
    if (before != event.correction) changes_.declarations.Insert(id);
    if (before.not_housemates != event.correction.not_housemates) changes_.parted.Insert(id);
  }
}

void Facts::ApplyAttributes(ProfileId id, const Event& event) {
  Profile& profile = Edit(id);
  std::optional<Time> created_at = event.created_at;
  if (!created_at && event.timed) created_at = event.stamp.time;
  if (created_at && (!profile.created_at || created_at < profile.created_at)) {
    profile.created_at = created_at;
  }
  const StatedAge age = profile.age;
  profile.SetAttributes(event, today_);
  if (profile.age != age) changes_.standings.Insert(id);
  has_birth_dates_ |= profile.age.born.has_value();
  waiting_.erase(id);
  if (!names_.Exists(id)) EraseUpTo(id, *profile.erased_at);
}

void Facts::ApplyRelationship(ProfileId id, const Event& event) {
  const bool names_partner = !event.other.empty() && event.other != event.id &&
                             event.status != v1::unknown && event.status != v1::single;
  ProfileId partner = names_partner ? Mention(event.other, event.stamp.time) : kNobody;
  if (id == kNobody) return;
  if (names_partner && partner == kNobody) partner = kSomeoneErased;

  Profile& profile = Edit(id);
  if (!Supersedes(event, profile.relationship_stamp)) return;
  if (profile.status != event.status || profile.partner != partner)
    changes_.declarations.Insert(id);
  profile.status = event.status;
  profile.partner = partner;
}

void Facts::FlushFriendships() {
  for (const PendingFriendship& pending : pending_) friendships_.Prefetch(pending.pair);
  for (const auto& [pair, fact, seen] : pending_) {
    FriendshipFact& known = friendships_[pair];
    if (!fact.stamp().Follows(known.stamp())) continue;
    if (seen && fact.present != known.present) {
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
  const Time date = std::chrono::floor<std::chrono::days>(std::min(now(), today_));
  const Time before = std::exchange(ages_checked_at_, date).value_or(date);
  if (date == before || !has_birth_dates_) return;
  for (ProfileId id = 0; id < profiles_.size(); ++id) {
    if (Age(id) == profile(id).age.At(before)) continue;
    changes_.standings.Insert(id);
    unreviewed_.Insert(id);
  }
}

// Only the net effect counts, so a row that was deleted and is back has never been away.
void Facts::ReviewStandings() {
  absl::flat_hash_set<ProfileId> waited;
  for (; !wait_ends_.empty() && wait_ends_.front().first <= today_; wait_ends_.pop_front()) {
    const ProfileId id = wait_ends_.front().second;
    if (waiting_.erase(id) == 0) continue;
    unreviewed_.Insert(id);
    waited.insert(id);
  }
  // The end of a wait is not news, but a relationship that was declared meanwhile is.
  absl::flat_hash_set<ProfileId> newsworthy;
  for (const ProfileId id : waited) {
    if (profile(id).relationship_stamp == Stamp()) continue;
    newsworthy.insert(id);
    if (waited.contains(profile(id).partner)) newsworthy.insert(profile(id).partner);
  }
  const auto standing_of = [&](ProfileId id) { return Standing{Consents(id), !IsMinor(id)}; };
  for (const ProfileId id : unreviewed_) {
    if (id >= standings_.size()) continue;
    const Standing after = standing_of(id);
    const Standing before = std::exchange(standings_[id], after);
    if (after.consents == before.consents && after.adult == before.adult) continue;
    changes_.standings.Insert(id);
    if (after.consents != before.consents) changes_.profiles.Insert(id);
    if (after.consents && (!before.consents || after.adult) && !newsworthy.contains(id))
      changes_.released.Insert(id);
  }
  unreviewed_.Clear();
  for (auto id = static_cast<ProfileId>(standings_.size()); id < names_.size(); ++id) {
    if (wait_ > Duration() && profile(id).attributes_stamp == Stamp()) {
      waiting_.insert(id);
      wait_ends_.emplace_back(today_ + wait_, id);
    }
    standings_.push_back(standing_of(id));
  }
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
