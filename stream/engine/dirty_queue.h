// The profiles whose verdict may be out of date, oldest first and each once. A burst of events
// makes verdicts staler, and never the queue longer than the number of profiles.
//
// After a new model everyone is out of date. They wait apart, as the *sweep*, and join the queue a
// few at a time, so that news does not wait behind them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "state/profile_id.h"
#include "stream/engine/cause.h"

namespace kith {

struct DirtyMark {
  // Whether events and a new model have both had a part, so that it takes the old model to tell
  // which of them a change is due to.
  bool ambiguous() const { return unswept && cause > Cause::kModel; }
  DirtyMark& operator|=(DirtyMark other) {
    return *this = {std::max(cause, other.cause), unswept || other.unswept};
  }

  Cause cause = Cause::kNone;
  bool unswept = false;  // it was last judged under the model before
};

class DirtyQueue {
 public:
  void Push(ProfileId id, Cause cause) {
    if (cause != Cause::kModel || !(*this)[id].unswept) Enqueue(id, cause);
  }

  // Starts a sweep of the profiles below `end`.
  void Sweep(ProfileId end) {
    entries_.resize(std::max<std::size_t>(entries_.size(), end));
    unswept_ = 0;
    for (ProfileId id = 0; id < entries_.size(); ++id)
      unswept_ += entries_[id].mark.unswept = id < end;
    next_swept_ = 0;
  }
  // Queues up to `most` of them, and lets off those who are not `wanted`.
  void Admit(std::size_t most, absl::FunctionRef<bool(ProfileId)> wanted) {
    for (; most > 0 && sweeping() && next_swept_ < entries_.size(); ++next_swept_) {
      Entry& entry = entries_[next_swept_];
      if (!entry.mark.unswept) continue;
      if (wanted(next_swept_)) {
        Enqueue(next_swept_, Cause::kModel);
        --most;
      } else {
        entry.mark.unswept = false;
        --unswept_;
      }
    }
  }
  bool sweeping() const { return unswept_ > 0; }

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

  DirtyMark operator[](ProfileId id) const {
    return id < entries_.size() ? entries_[id].mark : DirtyMark();
  }
  DirtyMark Clean(ProfileId id) {
    if (id >= entries_.size()) return {};
    unswept_ -= entries_[id].mark.unswept ? 1 : 0;
    return std::exchange(entries_[id].mark, {});
  }

  bool empty() const { return order_.empty(); }
  // Once popped() reaches what pushed() is now, all that is queued now has been judged.
  std::uint64_t pushed() const { return popped_ + order_.size(); }
  std::uint64_t popped() const { return popped_; }

 private:
  struct Entry {
    DirtyMark mark;
    bool queued = false;
  };

  void Enqueue(ProfileId id, Cause cause) {
    if (id >= entries_.size()) entries_.resize(2 * std::size_t{id} + 1);
    Entry& entry = entries_[id];
    if (!std::exchange(entry.queued, true)) order_.push_back(id);
    entry.mark |= {cause};
  }

  std::deque<ProfileId> order_;
  std::vector<Entry> entries_;
  std::uint64_t popped_ = 0;
  std::size_t unswept_ = 0;
  ProfileId next_swept_ = 0;
};

}  // namespace kith
