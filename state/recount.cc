#include "state/recount.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/parallel.h"

namespace kith {
namespace {

// Each friendship once, listed under the end with fewer friends. No such list is longer than
// sqrt(2 * friendships), however large the hubs.
class UphillLists {
 public:
  explicit UphillLists(const FriendLists& lists) : starts_(lists.size() + 1) {
    // Small, so that they stay in the cache. Among the few larger degrees, any order will do.
    std::vector<std::uint16_t> degrees(lists.size());
    for (ProfileId id = 0; id < lists.size(); ++id) {
      degrees[id] = static_cast<std::uint16_t>(std::min(lists.degree(id), 0xffffU));
    }
    const auto height = [&](std::size_t id) { return std::uint64_t{degrees[id]} << 32 | id; };
    ParallelFor(lists.size(), 512, [&](std::size_t id) {
      std::size_t count = 0;
      for (const Friend& other : lists[id]) count += height(other.id) > height(id) ? 1 : 0;
      starts_[id + 1] = count;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ids_.resize(starts_.back());
    ParallelFor(lists.size(), 512, [&](std::size_t id) {
      const Friend* other = lists[id].data();
      for (std::size_t at = starts_[id]; at < starts_[id + 1]; ++other) {
        ids_[at] = other->id;
        at += height(other->id) > height(id) ? 1 : 0;
      }
    });
  }

  std::span<const ProfileId> operator[](ProfileId id) const {
    return std::span(ids_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }

  // Starts loading the first lists of the next ego's friends, and their places for the one after.
  [[gnu::always_inline]] void Prefetch(std::span<const Friend> next,
                                       std::span<const Friend> after) const {
    for (std::size_t i = 0; i < 4; ++i) {
      if (i < after.size()) __builtin_prefetch(&starts_[after[i].id]);
      if (i < next.size()) __builtin_prefetch(ids_.data() + starts_[next[i].id]);
    }
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<ProfileId> ids_;
};

// `for_each_tie(visit)` must call visit(s, t) once for each tie among the friends.
template <class ForEachTie>
Circle Build(Slot friends, bool with_rows, ForEachTie for_each_tie) {
  if (with_rows) {
    BitMatrix rows(friends);
    for_each_tie([&](Slot s, Slot t) { rows.Flip(s, t); });
    return Circle(std::move(rows));
  }
  std::vector<TieCounts> counts(friends);
  for_each_tie([&](Slot s, Slot t) {
    ++counts[s].embeddedness;
    ++counts[t].embeddedness;
  });
  return Circle(std::move(counts));
}

}  // namespace

Circle RecountCircle(const FriendLists& lists, ProfileId ego, bool with_rows) {
  return Build(lists.degree(ego), with_rows, [&](auto visit) {
    for (Slot s = 0; s < lists.degree(ego); ++s) {
      for (const CommonFriend common : lists.Common(ego, lists[ego][s].id)) {
        if (common.in_a < s) visit(s, common.in_a);
      }
    }
  });
}

void RecountCircles(const FriendLists& lists, const ProfileSet& egos, std::uint32_t max_ego,
                    std::vector<Circle>& circles) {
  if (egos.empty()) return;
  const UphillLists uphill(lists);
  ParallelFor(egos.size(), std::clamp<std::size_t>(egos.size() / 1024, 16, 1024),
              [&](std::size_t index) {
                const ProfileId ego = egos[index];
                const std::span<const Friend> friends = lists[ego];
                if (index + 2 < egos.size())
                  uphill.Prefetch(lists[egos[index + 1]], lists[egos[index + 2]]);
                const SlotTable slots(lists, ego);
                circles[ego] = Build(lists.degree(ego), friends.size() <= max_ego, [&](auto visit) {
                  std::array<Slot, 256> found;  // gathered first, so that the scan has no branch
                  for (Slot s = 0; s < friends.size(); ++s) {
                    if (s + 2 < friends.size())
                      __builtin_prefetch(uphill[friends[s + 2].id].data());
                    for (auto rest = uphill[friends[s].id]; !rest.empty();) {
                      const auto part = rest.first(std::min(rest.size(), found.size()));
                      rest = rest.subspan(part.size());
                      std::size_t count = 0;
                      for (const ProfileId other : part) {
                        found[count] = slots[other];
                        count += found[count] != kNoSlot ? 1 : 0;
                      }
                      for (const Slot t : std::span(found).first(count)) visit(s, t);
                    }
                  }
                });
              });
}

}  // namespace kith
