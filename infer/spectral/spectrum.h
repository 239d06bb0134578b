// The eigenpairs of the adjacency matrix that have the largest magnitude.
#pragma once

#include <vector>

#include "base/status.h"
#include "state/friend_lists.h"

namespace kith {

inline constexpr std::size_t kMostEigenpairs = 2'000;

struct Eigenpair {
  double value = 0;
  // The vector is zero outside one connected component. It has unit length, and its entry of
  // largest magnitude is positive.
  std::vector<ProfileId> profiles;
  std::vector<double> entries;
};

// The top `count` pairs of the graph on the profiles that have a friend, or all if there are fewer:
// the largest magnitude first, and +x before -x. Each has had its residual checked. Fails if the
// solver does not converge, or would need more than `max_bytes`.
absl::StatusOr<std::vector<Eigenpair>> LeadingEigenpairs(const FriendLists& lists,
                                                         std::size_t count, std::size_t max_bytes);

}  // namespace kith
