// Cross-validation: what belongs together stays in one fold.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "state/profile.h"

namespace kith {

struct FoldPlan {
  // What keeps profiles in one fold, in words.
  std::string_view Unit(std::string_view otherwise) const { return by.empty() ? otherwise : by; }
  // The profile's value of `by`, or else its own group.
  std::string KeyOf(const Profile& profile, std::uint64_t group) const;
  // Each key's fold. Fails if all are the same.
  absl::StatusOr<std::vector<std::size_t>> Assign(std::span<const std::string> keys,
                                                  std::string_view group) const;

  std::string by{};  // an attribute, or empty
  std::size_t count = 5;
};

}  // namespace kith
