// Builds circles from the friend lists alone: the bulk path.
#pragma once

#include <vector>

#include "state/circle.h"
#include "state/friend_lists.h"

namespace kith {

// One circle, at a cost that depends only on the ego's surroundings.
Circle RecountCircle(const FriendLists& lists, ProfileId ego, bool with_rows);

// Replaces the circles of `egos`, on all cores. Those above `max_ego` friends get no rows. It
// passes over the whole graph once, which makes each circle several times cheaper.
void RecountCircles(const FriendLists& lists, const ProfileSet& egos, std::uint32_t max_ego,
                    std::vector<Circle>& circles);

}  // namespace kith
