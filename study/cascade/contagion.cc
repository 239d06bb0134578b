#include "study/cascade/contagion.h"

#include "study/dice.h"

namespace kith {
namespace {

constexpr std::size_t kDays = 1'000, kAppearances = 50;
constexpr double kAgain = 0.1;

}  // namespace

std::vector<std::uint32_t> SimulateContagion(const FriendLists& lists, double chance,
                                             std::uint64_t seed) {
  Dice dice(seed);
  std::vector<std::vector<ProfileId>> appearances(kDays);
  for (std::size_t i = 0; i < kAppearances; ++i) {
    std::vector<ProfileId>& on_that_day = appearances[dice.Below(kDays)];
    on_that_day.push_back(dice.Below(lists.size()));
  }

  std::vector<std::uint32_t> counts;
  std::vector<bool> has_shared(lists.size());
  ProfileSet sharing;
  ProfileSet next;
  for (const std::vector<ProfileId>& today : appearances) {
    for (const ProfileId id : today) sharing.Insert(id);
    counts.push_back(static_cast<std::uint32_t>(sharing.size()));
    for (const ProfileId id : sharing) has_shared[id] = true;
    for (const ProfileId id : sharing) {
      for (std::size_t slot = dice.Misses(chance); slot < lists.degree(id);
           slot += 1 + dice.Misses(chance)) {
        const ProfileId other = lists[id][slot].id;
        if (!sharing.contains(other) && (!has_shared[other] || dice.Chance(kAgain)))
          next.Insert(other);
      }
    }
    std::swap(sharing, next);
    next.Clear();
  }
  return counts;
}

double EpidemicThreshold(const FriendLists& lists) {
  double onward = 0;
  for (ProfileId id = 0; id < lists.size(); ++id)
    onward += lists.degree(id) * (lists.degree(id) - 1.0);
  const auto ends = static_cast<double>(2 * lists.friendships());
  return ends / std::max(onward, ends);
}

FriendLists InOrder(const FriendLists& lists, std::span<const ProfileId> order) {
  std::vector<ProfileId> places(lists.size());
  for (ProfileId place = 0; place < order.size(); ++place) places[order[place]] = place;
  FriendLists ordered;
  ordered.Resize(static_cast<ProfileId>(order.size()));
  for (const ProfileId id : order) {
    std::vector<ProfileId> earlier;
    for (const Friend& other : lists[id]) {
      if (places[other.id] < places[id]) earlier.push_back(places[other.id]);
    }
    std::ranges::sort(earlier);
    for (const ProfileId other : earlier) ordered.Add(places[id], other);
  }
  return ordered;
}

}  // namespace kith
