#include "state/graph.h"

#include <algorithm>
#include <tuple>

#include "state/recount.h"

namespace kith {
namespace {

// In a large step, a delta takes about as long as recounting this many friendships, on sparse and
// dense graphs alike, since both grow with the number of triangles.
constexpr std::size_t kDeltaCost = 16;
// Below this many changes, starting the threads costs more than either.
constexpr std::size_t kSmallestBulkStep = 64;
constexpr std::size_t kMaxEdits = 1 << 19;  // gathered at once

}  // namespace

void Graph::AddProfile(bool tracked) {
  circles_.emplace_back();
  tracked_.push_back(tracked ? 1 : 0);
  lists_.Resize(static_cast<ProfileId>(circles_.size()));
}

void Graph::Track(ProfileId id, bool tracked) {
  if (Tracks(id) == tracked) return;
  tracked_[id] = tracked ? 1 : 0;
  circles_[id] = tracked ? RecountCircle(lists_, id, !TooLarge(id)) : Circle();
}

void Graph::Apply(std::span<const FriendshipChange> changes, ProfileSet& touched, Path path) {
  if (path == Path::kBulk || (path == Path::kCheaper && BulkIsCheaper(changes.size()))) {
    return ApplyBulk(changes, touched);
  }
  ApplyDeltas(changes, touched);
}

bool Graph::BulkIsCheaper(std::size_t changes) const {
  return changes >= kSmallestBulkStep &&
         changes * kDeltaCost > lists_.friendships() + lists_.size();
}

void Graph::ApplyDeltas(std::span<const FriendshipChange> changes, ProfileSet& touched) {
  // Rows outlive the limit by an eighth, so that an ego that hovers there is not rebuilt each time.
  const std::uint32_t max_rows = max_ego_ + max_ego_ / 8;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    lists_.PrefetchAhead(changes.subspan(i));
    Plan(changes[i], touched);
    if (edits_.size() >= kMaxEdits || i + 1 == changes.size()) {
      edits_.Make(circles_, max_rows, changes.size() == 1);
    }
  }
  for (const FriendshipChange& change : changes) {
    for (const ProfileId end : {change.a, change.b}) {
      if (change.sign > 0 || circles_[end].has_rows() || TooLarge(end)) continue;
      circles_[end] = RecountCircle(lists_, end, true);
    }
  }
}

// The friendship a-b is a slot in the circles of a and b, and a tie in that of each common friend.
// No other circle knows of it.
void Graph::Plan(FriendshipChange change, ProfileSet& touched) {
  const auto [a, b, sign] = change;
  const std::span<const CommonFriend> common = lists_.Common(a, b);
  const Slot b_in_a = sign > 0 ? lists_.degree(a) : lists_.Find(a, b);
  const Slot a_in_b = sign > 0 ? lists_.degree(b) : lists_[a][b_in_a].back;
  for (const auto [in_a, in_b] : common) {
    const Friend witness = lists_[a][in_a];
    if (!Tracks(witness.id)) continue;
    edits_.ChangeTie(witness.id, witness.back, lists_[b][in_b].back, sign);
    touched.Insert(witness.id);
  }
  for (const auto& [end, slot, side] :
       {std::tuple(a, b_in_a, &CommonFriend::in_a), std::tuple(b, a_in_b, &CommonFriend::in_b)}) {
    if (!Tracks(end)) continue;
    edits_.ChangeFriend(end, slot, common, side, sign);
    touched.Insert(end);
  }
  if (sign > 0) {
    lists_.Add(a, b);
  } else {
    lists_.Remove(a, b_in_a);
  }
}

void Graph::ApplyBulk(std::span<const FriendshipChange> changes, ProfileSet& touched) {
  lists_.Apply(changes);
  for (const FriendshipChange& change : changes) {
    ends_.Insert(change.a);
    ends_.Insert(change.b);
  }
  // A circle can have changed only if its ego is an end, or is the friend of one.
  const auto mark = [&](ProfileId id) {
    if (Tracks(id) && stale_.Insert(id)) touched.Insert(id);
  };
  for (const ProfileId end : ends_) mark(end);
  for (ProfileId id = 0; id < lists_.size(); ++id) {
    const auto is_end = [&](const Friend& other) { return ends_.contains(other.id); };
    if (!ends_.contains(id) && std::ranges::any_of(lists_[id], is_end)) mark(id);
  }
  RecountCircles(lists_, stale_, max_ego_, circles_);
  ends_.Clear();
  stale_.Clear();
}

}  // namespace kith
