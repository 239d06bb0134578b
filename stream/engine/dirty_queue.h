// The profiles whose verdict may be out of date, oldest first and each once. A burst of events
// makes verdicts staler, and never the queue longer than the number of profiles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "state/facts.h"

namespace kith {

// Why a profile is dirty. The later outrank the earlier, so that no alert ignores the effect of
// an event.
enum class Dirt : std::uint8_t { kNone, kModel, kDeclarations, kEvents };

class DirtyQueue {
 public:
  void Push(ProfileId id, Dirt dirt) {
    if (id >= entries_.size()) entries_.resize(2 * std::size_t{id} + 1);
    Entry& entry = entries_[id];
    if (!std::exchange(entry.queued, true)) order_.push_back(id);
    if (dirt == Dirt::kModel) model_until_ = pushed();
    if (dirt > Dirt::kModel) entry.origins |= origins_;
    entry.dirt = std::max(entry.dirt, dirt);
  }

  std::vector<ProfileId> Peek(std::size_t most) const {
    return {order_.begin(),
            order_.begin() + static_cast<std::ptrdiff_t>(std::min(most, order_.size()))};
  }

  // The oldest, which may have been cleaned out of turn. Clean() it next.
  ProfileId Pop() {
    const ProfileId id = order_.front();
    order_.pop_front();
    ++popped_;
    entries_[id].queued = false;
    return id;
  }

  Dirt operator[](ProfileId id) const {
    return id < entries_.size() ? entries_[id].dirt : Dirt::kNone;
  }
  // Returns why it was dirty.
  Dirt Clean(ProfileId id) {
    if (id >= entries_.size()) return Dirt::kNone;
    origins_ |= std::exchange(entries_[id].origins, 0);
    return std::exchange(entries_[id].dirt, Dirt::kNone);
  }

  // The origins of the work at hand. Push() hands them on, and Clean() adds the profile's own.
  Origins origins() const { return origins_; }
  void SetOrigins(Origins origins) { origins_ = origins; }
  Origins OriginsOf(std::span<const ProfileId> queued) const {
    Origins origins = 0;
    for (const ProfileId id : queued) origins |= entries_[id].origins;
    return origins;
  }

  bool empty() const { return order_.empty(); }
  // Once popped() reaches what pushed() is now, all that is dirty now has been judged.
  std::uint64_t pushed() const { return popped_ + order_.size(); }
  std::uint64_t popped() const { return popped_; }
  bool has_model_dirt() const { return popped_ < model_until_; }

 private:
  struct Entry {
    Dirt dirt = Dirt::kNone;
    Origins origins = 0;
    bool queued = false;
  };

  std::deque<ProfileId> order_;
  std::vector<Entry> entries_;
  std::uint64_t popped_ = 0, model_until_ = 0;
  Origins origins_ = 0;
};

}  // namespace kith
