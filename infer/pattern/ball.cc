#include "infer/pattern/ball.h"

#include <algorithm>

namespace kith {
namespace {

constexpr LocalGraph::Node kOutside = 0xffff;
// A longer list is searched and not read, or each friend of a hub would pay for all the others.
constexpr std::size_t kLongestRead = 16 * kMaxBall;

}  // namespace

Balls::Balls(const State& state) : ranks_(state.names().size()) {
  const FriendLists& lists = state.graph().lists();
  const std::vector<ProfileId> sorted = state.names().Sorted();
  for (Rank rank = 0; rank < sorted.size(); ++rank) {
    ranks_[sorted[rank]] = rank;
    starts_.push_back(starts_.back() + lists.degree(sorted[rank]));
  }
  // Each adds itself to its friends' lists in turn, which leaves those sorted.
  friends_.resize(starts_.back());
  std::vector<std::size_t> ends = starts_;
  for (Rank rank = 0; rank < sorted.size(); ++rank) {
    for (const Friend& other : lists[sorted[rank]]) friends_[ends[ranks_[other.id]]++] = rank;
  }
}

std::vector<Balls::Rank> Balls::Members(Rank ego) const {
  std::vector<Rank> members = {ego};
  members.insert(members.end(), FriendsOf(ego).begin(), FriendsOf(ego).end());
  const std::size_t inner = members.size();
  if (inner >= kMaxBall) return members;

  thread_local std::vector<std::uint32_t> table;  // all 0 between calls
  table.resize(std::max(table.size(), starts_.size()));
  std::uint32_t* const ties = table.data();  // to the ego's friends
  for (const Rank member : members) ties[member] = 1;
  const Rank hub =
      std::ranges::max(FriendsOf(ego), {}, [&](Rank near) { return FriendsOf(near).size(); });
  const bool searched = FriendsOf(hub).size() > kLongestRead;
  for (const Rank near : FriendsOf(ego)) {
    // Of those whom only the hub knows, no later one can be kept.
    for (const Rank far :
         searched&& near == hub ? FriendsOf(near).first(kMaxBall) : FriendsOf(near)) {
      if (ties[far]++ == 0) members.push_back(far);
    }
  }
  for (std::size_t i = inner; searched && i < members.size(); ++i) {
    ties[members[i]] +=
        std::ranges::binary_search(FriendsOf(hub).subspan(kMaxBall), members[i]) ? 1 : 0;
  }

  std::vector<std::uint64_t> outer;  // most ties first, and then the smaller id
  outer.reserve(members.size() - inner);
  for (const Rank far : std::span(members).subspan(inner)) {
    outer.push_back(std::uint64_t{~ties[far]} << 32 | far);
  }
  for (const Rank member : members) ties[member] = 0;
  members.resize(std::min<std::size_t>(members.size(), kMaxBall));
  const auto kept = outer.begin() + static_cast<std::ptrdiff_t>(members.size() - inner);
  std::ranges::nth_element(outer, kept);
  std::copy(outer.begin(), kept, members.begin() + static_cast<std::ptrdiff_t>(inner));
  return members;
}

LocalGraph Balls::Around(ProfileId ego) const {
  const std::vector<Rank> members = Members(ranks_[ego]);
  thread_local std::vector<LocalGraph::Node> table;  // all kOutside between calls
  table.resize(std::max(table.size(), starts_.size()), kOutside);
  LocalGraph::Node* const nodes = table.data();
  std::size_t room = 1;
  for (Slot node = 0; node < members.size(); ++node) {
    nodes[members[node]] = static_cast<LocalGraph::Node>(node);
    room += std::min(FriendsOf(members[node]).size(), members.size());
  }

  LocalGraph ball{.neighbours = std::vector<LocalGraph::Node>(room),
                  .rows = BitMatrix(static_cast<Slot>(members.size()))};
  LocalGraph::Node* const neighbours = ball.neighbours.data();
  std::size_t count = 0;
  for (Slot node = 0; node < members.size(); ++node) {
    const std::span<const Rank> friends = FriendsOf(members[node]);
    if (friends.size() > kLongestRead) {
      for (const Rank other : members) {
        if (std::ranges::binary_search(friends, other)) neighbours[count++] = nodes[other];
      }
    } else {
      for (const Rank other : friends) {
        const LocalGraph::Node found = nodes[other];
        neighbours[count] = found;  // overwritten unless it counts: no branch to mispredict
        count += found != kOutside ? 1 : 0;
      }
    }
    ball.starts.push_back(count);
    Word* const row = ball.rows.Row(node);
    for (const Slot other : ball[node]) row[other / 64] |= Word{1} << (other % 64);
  }
  ball.neighbours.resize(count);
  for (const Rank member : members) nodes[member] = kOutside;
  return ball;
}

}  // namespace kith
