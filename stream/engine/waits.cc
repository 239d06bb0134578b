#include "stream/engine/waits.h"

namespace kith {

bool Waits::GoesOn(ProfileId id, Time now, Cause cause) {
  const auto known = waits_.find(id);
  if (known != waits_.end() && !IsTooFar(known->second.until, now))
    return now < known->second.until;
  End(id);
  Start(id, {now + length_, cause});
  changed_.Insert(id);
  return length_ > Duration();
}

void Waits::Start(ProfileId id, Wait wait) {
  waits_[id] = wait;
  schedule_.emplace(wait.until, id);
}

void Waits::End(ProfileId id) {
  const auto known = waits_.empty() ? waits_.end() : waits_.find(id);
  if (known == waits_.end()) return;
  schedule_.erase({known->second.until, id});
  waits_.erase(known);
  changed_.Insert(id);
}

bool Waits::AnyDue(Time now) const {
  return !schedule_.empty() &&
         (schedule_.begin()->first <= now || IsTooFar(schedule_.rbegin()->first, now));
}

void Waits::RequeueDue(Time now, DirtyQueue& dirty) {
  while (AnyDue(now)) {
    const auto due =
        schedule_.begin()->first <= now ? schedule_.begin() : std::prev(schedule_.end());
    dirty.Push(due->second, waits_.at(due->second).cause);
    schedule_.erase(due);
  }
}

void Waits::Restore(ProfileId id, std::string key, const v1::Wait& record) {
  if (id == kNobody) return orphans_.push_back(std::move(key));
  Start(id, {FromNanos(record.until()), FromMessage(record.cause())});
  published_keys_[id] = std::move(key);
}

void Waits::Publish(absl::FunctionRef<std::string(ProfileId)> key_of,
                    std::vector<Output>& outputs) {
  for (std::string& key : std::exchange(orphans_, {})) {
    outputs.push_back({Topic::kProgress, std::move(key), nullptr});
  }
  for (const ProfileId id : changed_) {
    if (const auto wait = waits_.find(id); wait != waits_.end()) {
      auto record = std::make_unique<v1::Progress>();
      record->set_version(kTopicsVersion);
      record->mutable_wait()->set_until(Nanos(wait->second.until));
      record->mutable_wait()->set_cause(ToMessage(wait->second.cause));
      std::string& key = published_keys_[id];
      if (key.empty()) key = key_of(id);
      outputs.push_back({Topic::kProgress, key, std::move(record)});
    } else if (auto published = published_keys_.extract(id)) {
      outputs.push_back({Topic::kProgress, std::move(published.mapped()), nullptr});
    }
  }
  changed_.Clear();
}

}  // namespace kith
