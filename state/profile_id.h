// Profiles by number.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace kith {

// Dense, in order of first mention, and never given to another id. It differs between replicas, so
// no result may depend on it.
using ProfileId = std::uint32_t;

inline constexpr ProfileId kNobody = std::numeric_limits<ProfileId>::max();
// Stands for an erased profile whose number is not known.
inline constexpr ProfileId kSomeoneErased = kNobody - 1;

// The same number for a-b and b-a.
inline std::uint64_t PairKey(ProfileId a, ProfileId b) {
  return a < b ? std::uint64_t{a} << 32 | b : std::uint64_t{b} << 32 | a;
}
inline ProfileId FirstOf(std::uint64_t pair) { return static_cast<ProfileId>(pair >> 32); }
inline ProfileId SecondOf(std::uint64_t pair) { return static_cast<ProfileId>(pair); }

// A set in order of insertion, which costs only its size to clear.
class ProfileSet {
 public:
  bool Insert(ProfileId id) {
    if (id >= present_.size()) present_.resize(2 * std::size_t{id} + 1);
    if (present_[id] != 0) return false;
    present_[id] = 1;
    members_.push_back(id);
    return true;
  }
  // Removes up to `most` of the latest.
  std::vector<ProfileId> Take(std::size_t most) {
    std::vector<ProfileId> taken;
    for (; !members_.empty() && taken.size() < most; members_.pop_back()) {
      present_[taken.emplace_back(members_.back())] = 0;
    }
    return taken;
  }
  void Clear() {
    for (const ProfileId id : members_) present_[id] = 0;
    members_.clear();
  }

  bool contains(ProfileId id) const { return id < present_.size() && present_[id] != 0; }
  std::size_t size() const { return members_.size(); }
  bool empty() const { return members_.empty(); }
  ProfileId operator[](std::size_t index) const { return members_[index]; }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }

 private:
  std::vector<ProfileId> members_;
  std::vector<std::uint8_t> present_;
};

}  // namespace kith
