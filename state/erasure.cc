// The part of Facts that erases profiles, and lets them return.
#include <algorithm>

#include "state/facts.h"

namespace kith {
namespace {

Time StartOfNextDay(Time time) {
  return std::chrono::floor<std::chrono::days>(time) + std::chrono::days(1);
}

// Only a time that the event gives itself shows that a profile was made anew.
std::optional<Time> CreationOf(const Event& event) {
  if (event.timed || event.restores) return event.stamp.time;
  if (!event.created_at || event.stamp.time == Time::min()) return std::nullopt;
  return std::min(*event.created_at, event.stamp.time);
}

}  // namespace

void Facts::Erase(std::string_view name, Time time) {
  if (time == Time::min()) time = Time::max();  // with no time, nothing can come after it
  const ProfileId live = names_.Find(name);
  ProfileId id = live == kNobody ? names_.FindBarred(name) : live;
  if (id != kNobody && time <= profile(id).erased_at) return;

  FlushFriendships();
  const ErasureHash hash = names_.Bar(name, time == Time::max());
  if (journal_) journal_->erasures.push_back(hash);
  if (id == kNobody) id = names_.FindBarred(name);
  if (id == kNobody) return;
  if (live != kNobody) {
    changes_.standings.Insert(id);
    changes_.erasures.push_back({id, std::string(name)});
  }
  changes_.profiles.Insert(id);
  interactions_.Hide(id, changes_.contacts);
  returned_.erase(id);
  waiting_.erase(id);
  EraseUpTo(id, time);
  if (profile(id).ReturnedAfter()) Return(id, name);
}

void Facts::EraseUpTo(ProfileId id, Time time) {
  Profile& profile = Edit(id);
  profile.erased_at = std::max(time, profile.erased_at.value_or(time));
  profile.ForgetUpTo(time, today_);
  // Of a barred id's attributes, only the one that protects it is worth the keeping.
  if (!profile.ReturnedAfter()) {
    std::erase_if(profile.attributes, [](const Attribute& kept) { return !TellsAge(kept.name); });
  }
  NoteUnswept(id);
  if (sweep_) sweep_->NoteErasure(id);
  if (time == Time::max()) profiles_[id].reset();
}

ProfileId Facts::MentionBarred(std::string_view name, Time time) {
  ++barred_mentions_;
  const ProfileId id = names_.FindBarred(name);
  if (id == kNobody || time <= profile(id).erased_at) return kNobody;
  NoteUnswept(id);
  return id;
}

void Facts::NoteUnswept(ProfileId id) {
  if (unswept_.empty()) next_sweep_ = StartOfNextDay(now());
  unswept_.insert(id);
  if (sweep_) sweep_->NoteFactOfBarred(id);
}

void Facts::NoteCreation(const Event& event) {
  const std::optional<Time> time = CreationOf(event);
  if (!time) return;
  ProfileId id = names_.Find(event.id);
  if (id == kNobody) id = names_.FindBarred(event.id);
  if (id == kNobody) id = names_.Intern(event.id);
  if (id == kNobody || *time <= profile(id).erased_at) return;

  Edit(id).NoteCreation(*time);
  if (!names_.Exists(id)) return Return(id, event.id);
  if (const auto known = returned_.find(id); known != returned_.end()) {
    known->second = std::min(known->second, *profile(id).ReturnedAfter());
  }
}

void Facts::Return(ProfileId id, std::string_view name) {
  const ErasureHash hash = names_.Lift(name);
  if (journal_) journal_->erasures.push_back(hash);
  returned_[id] = *profile(id).erased_at;
  returning_.Insert(id);
  if (!unswept_.contains(id)) interactions_.Unhide(id);
  changes_.returns.Insert(id);
}

// What has waited counts from here on. That is left until now so that many returns share one pass,
// and so that an earlier creation which is read later still counts as the return.
void Facts::FlushReturns() {
  ProfileSet with_facts;
  for (const ProfileId id : returning_) {
    if (!names_.Exists(id)) continue;
    Profile& profile = Edit(id);
    profile.ForgetUpTo(returned_[id] = *profile.ReturnedAfter(), today_);
    for (ProfileSet* ids : {&changes_.profiles, &changes_.standings, &changes_.declarations})
      ids->Insert(id);
    if (id < standings_.size()) standings_[id].consents = false;
    if (unswept_.erase(id) > 0) with_facts.Insert(id);
  }
  returning_.Clear();
  if (with_facts.empty()) return;

  sweep_.reset();  // it may have passed their facts while those still counted
  SweepErased(Slice());
  interactions_.Show(with_facts, changes_.contacts);
  const auto named = [&](ProfileId a, ProfileId b) {
    return with_facts.contains(a) || with_facts.contains(b);
  };
  std::erase_if(changes_.friendships,
                [&](const FriendshipChange& change) { return named(change.a, change.b); });
  std::vector<std::uint64_t> pairs;
  for (const auto& [pair, fact] : friendships_.entries()) {
    if (fact.present && named(FirstOf(pair), SecondOf(pair))) pairs.push_back(pair);
  }
  std::ranges::sort(pairs);  // a hash table has another order in each run
  for (const std::uint64_t pair : pairs) {
    if (!names_.Exists(FirstOf(pair)) || !names_.Exists(SecondOf(pair))) continue;
    changes_.friendships.push_back({FirstOf(pair), SecondOf(pair), 1});
  }
  for (ProfileId id = 0; id < profiles_.size(); ++id) {
    if (with_facts.contains(profile(id).partner)) changes_.declarations.Insert(id);
  }
}

std::optional<Time> Facts::VoidUpTo(ProfileId id) const {
  if (names_.Exists(id)) {
    const auto returned = returned_.empty() ? returned_.end() : returned_.find(id);
    return returned == returned_.end() ? std::nullopt : std::optional(returned->second);
  }
  // During a catch-up the clock may be far ahead of the partition that holds the return.
  const Time erased_at = profile(id).erased_at.value_or(Time::max());
  return live_ ? std::max(erased_at, std::min(now(), today_) - kLongestAbsence - Duration(1))
               : erased_at;
}

bool Facts::SweepErased(const Slice& slice) {
  if (!sweep_) sweep_.emplace();
  if (!sweep_->Continue(*this, slice)) return false;
  sweep_.reset();
  ++sweeps_;
  next_sweep_ = StartOfNextDay(now());
  return true;
}

}  // namespace kith
