#include "stream/engine/holds.h"

namespace kith {

void Holds::Arm(ProfileId id, Time clock) {
  if (wait_ == Duration::zero()) return;
  if (id >= armed_until_.size()) armed_until_.resize(2 * std::size_t{id} + 1, Time::min());
  armed_until_[id] = clock + wait_;
}

bool Holds::MustWait(ProfileId id, Time clock) {
  if (const auto waiting = deadlines_.find(id); waiting != deadlines_.end()) {
    return clock < waiting->second;
  }
  if (id >= armed_until_.size() || armed_until_[id] <= clock) return false;
  deadlines_.emplace(id, clock + wait_);
  schedule_.emplace_back(clock + wait_, id);
  return true;
}

void Holds::RequeueDue(Time clock, DirtyQueue& dirty) {
  for (; AnyDue(clock); schedule_.pop_front()) dirty.Push(schedule_.front().second, Dirt::kEvents);
}

}  // namespace kith
