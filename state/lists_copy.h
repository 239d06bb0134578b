// Copies the friend lists a slice at a time, while they go on changing. The copy is a proper graph,
// in which each pair is as it was at some moment of the copying. Of lists at rest it is exact.
#pragma once

#include <absl/functional/function_ref.h>

#include "base/slice.h"
#include "state/friend_lists.h"

namespace kith {

class ListsCopy {
 public:
  // It covers the profiles that there are now.
  explicit ListsCopy(const FriendLists& lists);

  // Copies some more profiles, in order, and calls `also` with each. True once it has them all.
  bool Continue(const Slice& slice, absl::FunctionRef<void(ProfileId)> also);
  // The costly part, which no longer reads the original and so suits another thread.
  FriendLists Finish() &&;

  ProfileId size() const { return size_; }

 private:
  const FriendLists* original_;
  ProfileId size_, next_ = 0;
  std::vector<FriendshipChange> friendships_;  // each from the list of its lower number
};

}  // namespace kith
