#include "state/graph.h"

#include <algorithm>

#include "state/recount.h"

namespace kith {
namespace {

// One delta takes about as long as recounting this many friendships, on sparse and dense graphs
// alike, since both grow with the number of triangles.
constexpr std::size_t kDeltaCost = 16;
// Below this many changes, starting the threads costs more than either.
constexpr std::size_t kSmallestBulkStep = 64;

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
  for (const FriendshipChange change : changes) ApplyDelta(change, touched);
}

bool Graph::BulkIsCheaper(std::size_t changes) const {
  return changes >= kSmallestBulkStep &&
         changes * kDeltaCost > lists_.friendships() + lists_.size();
}

// The friendship a-b is a new slot in the circles of a and b, and a tie in that of each common
// friend. No other circle knows of it.
void Graph::ApplyDelta(FriendshipChange change, ProfileSet& touched) {
  const auto [a, b, sign] = change;
  const std::span<const CommonFriend> common = lists_.Common(a, b);
  const Slot b_in_a = sign > 0 ? lists_.degree(a) : lists_.Find(a, b);
  const Slot a_in_b = sign > 0 ? lists_.degree(b) : lists_[a][b_in_a].back;
  const auto for_each_witness = [&](auto visit) {
    for (const auto [in_a, in_b] : common) {
      const Friend witness = lists_[a][in_a];
      if (Tracks(witness.id)) visit(witness.id, witness.back, lists_[b][in_b].back);
    }
  };

  // The witnesses' circles are scattered over memory: fetch them while the ends' are worked on.
  for_each_witness([&](ProfileId id, Slot, Slot) { __builtin_prefetch(&circles_[id]); });
  ChangeOwnCircle(a, b_in_a, common, &CommonFriend::in_a, sign);
  for_each_witness([&](ProfileId id, Slot s, Slot t) { circles_[id].Prefetch(s, t); });
  ChangeOwnCircle(b, a_in_b, common, &CommonFriend::in_b, sign);
  for_each_witness([&](ProfileId id, Slot s, Slot t) {
    circles_[id].ChangeTie(s, t, sign);
    touched.Insert(id);
  });

  if (sign > 0) {
    lists_.Add(a, b);
  } else {
    lists_.Remove(a, b_in_a);
  }
  for (const ProfileId end : {a, b}) {
    if (!Tracks(end)) continue;
    KeepHubLimit(end);
    touched.Insert(end);
  }
}

void Graph::ChangeOwnCircle(ProfileId ego, Slot slot, std::span<const CommonFriend> common,
                            Slot CommonFriend::* side, int sign) {
  if (!Tracks(ego)) return;
  neighbours_.clear();
  for (const CommonFriend& known : common) neighbours_.push_back(known.*side);
  if (sign > 0) {
    circles_[ego].AddFriend(neighbours_);
  } else {
    circles_[ego].RemoveFriend(slot, neighbours_);
  }
}

// Rows outlive the limit by an eighth, so that an ego that hovers there is not rebuilt each time.
void Graph::KeepHubLimit(ProfileId ego) {
  Circle& circle = circles_[ego];
  if (circle.has_rows() && circle.friends() > max_ego_ + max_ego_ / 8) circle.DropRows();
  if (!circle.has_rows() && !TooLarge(ego)) circle = RecountCircle(lists_, ego, true);
}

void Graph::ApplyBulk(std::span<const FriendshipChange> changes, ProfileSet& touched) {
  for (const auto [a, b, sign] : changes) {
    if (sign > 0) {
      lists_.Add(a, b);
    } else {
      lists_.Remove(a, lists_.Find(a, b));
    }
    ends_.Insert(a);
    ends_.Insert(b);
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
