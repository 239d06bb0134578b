#include "stream/engine/publisher.h"

#include <algorithm>

#include "base/check.h"
#include "base/timestamp.h"

namespace kith {
namespace {

constexpr std::size_t kProfilesPerBatch = 2048;

}  // namespace

void Publisher::Remember(std::string key, const Message& value) {
  ++live_keys_;
  if (!Restore(value)) orphans_.push_back(std::move(key));
}

void Publisher::Recheck(std::span<const ProfileId> ids, Dirt dirt, Time clock) {
  dirty_.SetOrigins(0);
  for (const ProfileId id : ids) {
    if (!Handles(id)) continue;
    dirty_.Push(id, dirt);
    holds_.Arm(id, clock);
  }
  recheck_until_ = dirty_.pushed();
}

void Publisher::Notice(const StepChanges& changes, Time clock) {
  dirty_.SetOrigins(changes.facts.origins == 0 ? kFromNews : changes.facts.origins);
  Mark(changes);
  for (const auto& [id, name] : changes.facts.erasures) {
    if (dirty_.empty()) break;  // none of this publisher's records can name it
    departed_.emplace(id, name);
    departures_.emplace_back(dirty_.pushed(), id);
  }
  if (options_.hold == Duration::zero()) return;
  bool removals = false;
  for (const auto [a, b, sign] : changes.facts.friendships) {
    if (sign > 0) continue;
    removals = true;
    holds_.Arm(a, clock);
    holds_.Arm(b, clock);
  }
  if (!removals) return;
  for (const ProfileId id : changes.circles) holds_.Arm(id, clock);
}

void Publisher::Publish(const Round& round, std::vector<Output>& outputs) {
  round_ = round;
  outputs_ = &outputs;
  const std::size_t first = outputs.size();
  std::size_t judged = 0;
  const auto room = [&] {
    return round.limit - std::min(round.limit, std::max(judged, outputs.size() - first));
  };

  for (; !orphans_.empty() && room() > 0; orphans_.pop_back()) Withdraw(orphans_.back());
  dirty_.SetOrigins(kFromNews);
  holds_.RequeueDue(round.clock, dirty_);
  while (Ready() && !dirty_.empty() && room() > 0) {
    const std::vector<ProfileId> batch = dirty_.Peek(std::min(room(), kProfilesPerBatch));
    dirty_.SetOrigins(dirty_.OriginsOf(batch));
    Prepare(batch);
    for (std::size_t i = 0; i < batch.size() && room() > 0; ++i, ++judged) JudgeOldest();
  }
  for (; !departures_.empty() && departures_.front().first <= dirty_.popped();
       departures_.pop_front()) {
    departed_.erase(departures_.front().second);
  }
}

void Publisher::JudgeOldest() {
  const std::size_t first = outputs_->size();
  const ProfileId id = dirty_.Pop();
  dirty_.SetOrigins(0);
  if (const Dirt dirt = dirty_.Clean(id); dirt != Dirt::kNone) Judge(id, dirt);

  // News outranks a snapshot, so that no alert ignores its effect.
  if (dirty_.origins() == 0 ? !round_.backfill : dirty_.origins() != kFromSnapshot) return;
  for (Output& output : std::span(*outputs_).subspan(first)) {
    if (output.topic != Topic::kChanges) continue;
    auto& change = static_cast<v1::Change&>(*output.value);
    if (change.cause() != v1::Change::model) change.set_cause(v1::Change::backfill);
  }
}

bool Publisher::HasWork(Time clock) const {
  return !orphans_.empty() || (Ready() && (!dirty_.empty() || holds_.AnyDue(clock)));
}

void Publisher::DirtyFriends(ProfileId id) {
  for (const Friend& other : state_.graph().lists()[id]) Dirty(other.id);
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

v1::Change* Publisher::Announce(ProfileId id, v1::Change::Kind kind, Dirt dirt) {
  if (!round_.announce) return nullptr;
  auto* change = Emit<v1::Change>(Topic::kChanges, NameOf(id));
  *change->mutable_time() = ToTimestamp(facts().now());
  change->set_id(NameOf(id));
  change->set_kind(kind);
  if (dirt == Dirt::kModel) change->set_cause(v1::Change::model);
  if (dirt == Dirt::kDeclarations) change->set_cause(v1::Change::declared);
  return change;
}

}  // namespace kith
