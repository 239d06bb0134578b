#include "state/lists_copy.h"

#include <utility>

#include "base/growth.h"

namespace kith {

ListsCopy::ListsCopy(const FriendLists& lists) : original_(&lists), size_(lists.size()) {
  friendships_.reserve(WithRoomToGrow(lists.friendships()));
}

bool ListsCopy::Continue(const Slice& slice, absl::FunctionRef<void(ProfileId)> also) {
  constexpr ProfileId kProfilesPerLook = 64;
  while (next_ < size_) {
    for (const Friend& other : (*original_)[next_]) {
      if (other.id > next_ && other.id < size_) friendships_.push_back({next_, other.id, 1});
    }
    also(next_);
    if (++next_ % kProfilesPerLook == 0 && slice.over()) break;
  }
  return next_ == size_;
}

FriendLists ListsCopy::Finish() && {
  FriendLists lists;
  lists.Resize(size_);
  lists.Apply(std::exchange(friendships_, {}));
  return lists;
}

}  // namespace kith
