// The friend lists of everyone, and the circles of the egos that this replica tracks. After each
// step the counts are exact, and depend on the friendships alone.
#pragma once

#include <span>
#include <vector>

#include "state/circle_edits.h"
#include "state/friend_lists.h"

namespace kith {

inline constexpr std::uint32_t kDefaultMaxEgo = 10'000;
// The most that --max-ego may be. One such circle takes 300 MB.
inline constexpr std::uint32_t kLargestMaxEgo = 50'000;

class Graph {
 public:
  // Both give the same numbers.
  enum class Path : std::uint8_t { kCheaper, kDelta, kBulk };

  explicit Graph(std::uint32_t max_ego = kDefaultMaxEgo) : max_ego_(max_ego) {}

  // Gives the next ProfileId a place, with no friends.
  void AddProfile(bool tracked);

  // Builds the profile's circle from the lists, or frees it.
  void Track(ProfileId id, bool tracked);

  // Takes one step. Each change must be a real one when its turn comes. Adds to `touched` every
  // tracked ego whose circle changed, and after a bulk step maybe some others.
  void Apply(std::span<const FriendshipChange> changes, ProfileSet& touched,
             Path path = Path::kCheaper);

  const FriendLists& lists() const { return lists_; }
  bool Tracks(ProfileId id) const { return tracked_[id] != 0; }
  // The ego must be tracked.
  const Circle& circle(ProfileId ego) const { return circles_[ego]; }
  // Such an ego has exact embeddedness, and no dispersion.
  bool TooLarge(ProfileId ego) const { return lists_.degree(ego) > max_ego_; }

 private:
  bool BulkIsCheaper(std::size_t changes) const;
  void ApplyDeltas(std::span<const FriendshipChange> changes, ProfileSet& touched);
  void Plan(FriendshipChange change, ProfileSet& touched);
  void ApplyBulk(std::span<const FriendshipChange> changes, ProfileSet& touched);

  std::uint32_t max_ego_;
  FriendLists lists_;
  std::vector<Circle> circles_;
  std::vector<std::uint8_t> tracked_;
  CircleEdits edits_;        // scratch
  ProfileSet ends_, stale_;  // scratch
};

}  // namespace kith
