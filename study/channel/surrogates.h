// Stand-ins for a true social graph, to look at through a channel.
#pragma once

#include "base/status.h"
#include "state/friend_lists.h"

namespace kith {

// Each pair is tied by chance, so that the mean degree is `degree`.
absl::StatusOr<FriendLists> ErdosRenyi(ProfileId people, std::uint32_t degree, std::uint64_t seed);
// Everyone has exactly that degree.
absl::StatusOr<FriendLists> RandomRegular(ProfileId people, std::uint32_t degree,
                                          std::uint64_t seed);
// The weighted social network with link deletion (Murase and others, 2015): people meet friends of
// friends along their strongest ties, which gives communities.
FriendLists WeightedSocialNetwork(ProfileId people, std::uint32_t steps, std::uint64_t seed);

}  // namespace kith
