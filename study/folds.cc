#include "study/folds.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace kith {

std::string FoldPlan::KeyOf(const Profile& profile, std::uint64_t group) const {
  if (by.empty()) return std::to_string(group);
  const auto found = std::ranges::find(profile.attributes, Keyword(by), &Attribute::name);
  return found == profile.attributes.end() ? "" : Folded(found->value);
}

absl::StatusOr<std::vector<std::size_t>> FoldPlan::Assign(std::span<const std::string> keys,
                                                          std::string_view group) const {
  std::map<std::string_view, std::size_t> fold_of;
  for (const std::string& key : keys) fold_of[key];
  if (fold_of.size() < 2) {
    return Failure("folds need two values of `{}` among the labelled profiles", Unit(group));
  }
  for (std::size_t next = 0; auto& entry : fold_of) entry.second = next++ % count;
  std::vector<std::size_t> folds;
  for (const std::string& key : keys) folds.push_back(fold_of[key]);
  return folds;
}

}  // namespace kith
