#include "state/circle_edits.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/sort.h"

namespace kith {
namespace {

// A batch's circles are fetched together. A task is worth another thread.
constexpr std::size_t kEgosPerBatch = 32, kBatchesPerTask = 8;
// Following one tie's effect costs about as much as counting this many slots afresh.
constexpr std::size_t kShiftCost = 6;

}  // namespace

void CircleEdits::ChangeFriend(ProfileId ego, Slot slot, std::span<const CommonFriend> common,
                               Slot CommonFriend::* side, int sign) {
  Add(ego, {slot, static_cast<std::uint32_t>(neighbours_.size()),
            static_cast<std::uint32_t>(common.size()), sign});
  for (const CommonFriend& known : common) neighbours_.push_back(known.*side);
}

void CircleEdits::Make(std::span<Circle> circles, std::uint32_t max_rows, bool grouped) {
  if (!grouped) SortNumbers(keys_);
  for (auto first = keys_.begin(); first != keys_.end();) {
    const ProfileId ego = FirstOf(*first);
    __builtin_prefetch(&circles[ego]);
    const auto last =
        std::find_if(first, keys_.end(), [&](Key key) { return FirstOf(key) != ego; });
    by_ego_.emplace_back(std::exchange(first, last), last);
  }
  const std::size_t batches = (by_ego_.size() + kEgosPerBatch - 1) / kEgosPerBatch;
  ParallelFor(batches, kBatchesPerTask, [&](std::size_t batch) {
    auto egos = std::span(by_ego_).subspan(batch * kEgosPerBatch);
    egos = egos.first(std::min(egos.size(), kEgosPerBatch));
    for (const std::span<const Key> keys : egos) {
      const Edit& first = EditOf(keys[0]);
      circles[FirstOf(keys[0])].Prefetch(first.s, first.neighbours == kTie ? first.t : 0);
    }
    for (const std::span<const Key> keys : egos) {
      MakeForEgo(keys, circles[FirstOf(keys[0])], max_rows);
    }
  });
  edits_.clear();
  keys_.clear();
  neighbours_.clear();
  by_ego_.clear();
}

void CircleEdits::MakeForEgo(std::span<const Key> keys, Circle& circle,
                             std::uint32_t max_rows) const {
  std::size_t shifts = 0;
  for (const Key key : keys) {
    shifts += EditOf(key).neighbours == kTie ? 1 : EditOf(key).neighbours / 8;
  }
  const bool recount = shifts > 1 && shifts * kShiftCost > circle.friends();
  if (recount) circle.SuspendDispersion();
  for (const Key key : keys) {
    const auto [s, t, count, sign] = EditOf(key);
    if (count == kTie) {
      circle.ChangeTie(s, t, sign);
    } else if (sign < 0) {
      circle.RemoveFriend(s, std::span(neighbours_).subspan(t, count));
    } else {
      if (circle.friends() == max_rows) circle.DropRows();
      circle.AddFriend(std::span(neighbours_).subspan(t, count));
    }
  }
  if (recount) circle.ResumeDispersion();
}

}  // namespace kith
