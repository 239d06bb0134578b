#include "stream/engine/publisher.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/check.h"
#include "base/timestamp.h"

namespace kith {
namespace {

// Where time counts, a batch stays small, in case its profiles are costlier.
constexpr std::size_t kProfilesPerBatch = 2048, kProfilesPerTimedBatch = 256;

}  // namespace

std::size_t Publisher::NextBatchSize() const {
  return round_.slice.length() == Duration::max() ? kProfilesPerBatch
                                                  : std::min(*batch_size_, kProfilesPerTimedBatch);
}

void Publisher::Remember(std::string key, const Message& value, const WaitRecords& waits) {
  ++live_keys_;
  const bool known = Restore(value);
  if (const auto wait = waits.empty() ? waits.end() : waits.find(WaitKey(key));
      wait != waits.end()) {
    waits_.Restore(known ? state_.names().Find(key) : kNobody, wait->first, wait->second);
  }
  if (!known) orphans_.push_back(std::move(key));
}

std::string Publisher::WaitKey(std::string_view name) const {
  return fmt::format("{}{}/{:02x}", kWaitKeyPrefix, kith::NameOf(topic_),
                     fmt::join(state_.names().Hash(name), ""));
}

void Publisher::Recheck(std::span<const ProfileId> ids,
                        absl::FunctionRef<Cause(ProfileId)> cause_of, Time clock) {
  for (const ProfileId id : ids) {
    if (!Handles(id)) continue;
    dirty_.Push(id, cause_of(id));
    ArmHold(id, clock);
  }
  recheck_until_ = dirty_.pushed();
}

void Publisher::Notice(const StepChanges& changes, Time clock) {
  Mark(changes, changes.facts.origins == kFromSnapshot ? Cause::kBackfill : Cause::kGraph);
  for (const auto& [id, name] : changes.facts.erasures) {
    if (dirty_.empty()) break;  // none of this publisher's records can name it
    departed_.emplace(id, name);
    departures_.emplace_back(dirty_.pushed(), id);
  }
  bool removals = false;
  for (const auto [a, b, sign] : changes.facts.friendships) {
    if (sign > 0) continue;
    removals = true;
    ArmHold(a, clock);
    ArmHold(b, clock);
  }
  if (!removals) return;
  for (const ProfileId id : changes.circles) ArmHold(id, clock);
}

void Publisher::ArmHold(ProfileId id, Time clock) {
  if (options_.hold == Duration::zero()) return;
  if (id >= hold_armed_until_.size())
    hold_armed_until_.resize(2 * std::size_t{id} + 1, Time::min());
  hold_armed_until_[id] = clock + options_.hold;
}

bool Publisher::MustHold(ProfileId id, Cause cause) {
  const bool starts = (cause == Cause::kGraph || cause == Cause::kBackfill) &&
                      id < hold_armed_until_.size() && hold_armed_until_[id] > round_.clock;
  return round_.announce && (starts || waits_.contains(id)) &&
         waits_.GoesOn(id, round_.clock, cause);
}

void Publisher::Publish(const Round& round, std::vector<Output>& outputs) {
  round_ = round;
  round_.slice = round.slice.Next();
  outputs_ = &outputs;
  const std::size_t first = outputs.size();
  std::size_t judged = 0;
  const auto room = [&] {
    return round.limit - std::min(round.limit, std::max(judged, outputs.size() - first));
  };
  const auto admit = [&] {
    if (round.sweeps)
      dirty_.Admit(std::min(room(), NextBatchSize()), [&](ProfileId id) { return Handles(id); });
  };

  for (; !orphans_.empty() && room() > 0; orphans_.pop_back()) Withdraw(orphans_.back());
  waits_.RequeueDue(WaitClock(round.clock), dirty_);
  admit();  // once in any case, so that no feed is busy enough to starve the sweep
  while (Ready() && !dirty_.empty() && room() > 0) {
    JudgeBatch(room, judged);
    if (round_.slice.over()) break;
    if (dirty_.empty()) admit();
  }
  if (!sweeping()) EndSweep();
  if (round.verdicts) waits_.Publish([&](ProfileId id) { return WaitKey(NameOf(id)); }, outputs);
  for (; !departures_.empty() && departures_.front().first <= dirty_.popped();
       departures_.pop_front()) {
    departed_.erase(departures_.front().second);
  }
}

void Publisher::JudgeBatch(absl::FunctionRef<std::size_t()> room, std::size_t& judged) {
  const Slice taken = round_.slice.Next();
  const std::vector<ProfileId> batch = dirty_.Peek(std::min(room(), NextBatchSize()));
  Prepare(batch);
  for (std::size_t i = 0; i < batch.size() && room() > 0; ++i, ++judged) {
    const ProfileId id = dirty_.Pop();
    if (dirty_[id].cause != Cause::kNone) Judge(id, dirty_.Clean(id));
  }
  batch_size_.Took(batch.size(), taken.elapsed(), taken.length());
}

bool Publisher::HasNews(Time clock) const {
  return !orphans_.empty() || (Ready() && (!dirty_.empty() || waits_.AnyDue(WaitClock(clock))));
}

void Publisher::DirtyFriends(ProfileId id, Cause cause) {
  for (const Friend& other : state_.graph().lists()[id]) Dirty(other.id, cause);
}

ProfileId Publisher::NumberOf(const std::string& name) const {
  return name.empty() ? kNobody : std::min(state_.names().Find(name), kSomeoneErased);
}

const std::string& Publisher::NameOf(ProfileId id) const {
  static const std::string nobody;
  if (state_.names().Exists(id)) return state_.names()[id];
  const auto departed = departed_.find(id);
  return departed == departed_.end() ? nobody : departed->second;
}

void Publisher::Withdraw(const std::string& key) {
  KITH_CHECK(live_keys_ > 0 && !key.empty());
  --live_keys_;
  if (round_.verdicts) outputs_->push_back({topic_, key, nullptr});
}

v1::Change* Publisher::Announce(ProfileId id, v1::Change::Kind kind, Cause cause) {
  if (!round_.announce) return nullptr;
  auto* change = Emit<v1::Change>(Topic::kChanges, NameOf(id));
  *change->mutable_time() = ToTimestamp(facts().now());
  change->set_id(NameOf(id));
  change->set_kind(kind);
  change->set_cause(ToMessage(cause));
  return change;
}

}  // namespace kith
