#include "infer/household/traits.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"

namespace kith {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

// Each has two grids, half a cell apart, so that no close pair is split by a border.
constexpr std::array<Duration, 3> kCreationCells = {minutes(2), hours(1), hours(48)};
// Two profiles share a friend key with the square of their Jaccard similarity as the chance.
constexpr std::size_t kFriendKeys = 2;
// Longer lists cost more to sample, on every change, than they tell.
constexpr std::uint32_t kMaxSampledFriends = 2'000;

std::uint64_t Combine(std::uint64_t a, std::uint64_t b) {
  return StableHash({reinterpret_cast<const char*>(&a), sizeof a}, b);
}

}  // namespace

Traits Traits::Of(const Profile& profile) {
  Traits traits{.values = {}, .created_at = profile.created_at};
  for (const auto& [name, value] : profile.attributes) {
    const std::uint64_t attribute = StableHash(name);
    traits.values.push_back({attribute, StableHash(Folded(value), attribute)});
  }
  std::ranges::sort(traits.values);
  return traits;
}

std::vector<std::uint64_t> BlockingKeys(const Population& population, const FriendLists& lists,
                                        ProfileId id) {
  const Traits& traits = population.traits[id];
  std::vector<std::uint64_t> keys;
  if (traits.blank()) return keys;
  for (const Traits::Value& known : traits.values) keys.push_back(known.value);

  if (traits.created_at) {
    for (const Duration cell : kCreationCells) {
      for (const Duration shift : {Duration(0), cell / 2}) {
        keys.push_back(Combine((traits.created_at->time_since_epoch() + shift) / cell,
                               (cell + shift).count()));
      }
    }
  }

  if (lists.degree(id) >= 2 && lists.degree(id) <= kMaxSampledFriends) {
    std::array<std::uint64_t, 2 * kFriendKeys> least;  // min-hashes of the profile and its friends
    least.fill(~std::uint64_t{0});
    const auto sample = [&](ProfileId member) {
      for (std::size_t i = 0; i < least.size(); ++i) {
        least[i] =
            std::min(least[i], std::rotl(population.name_hashes[member], 16 * static_cast<int>(i)));
      }
    };
    sample(id);
    for (const Friend& other : lists[id]) sample(other.id);
    for (std::size_t i = 0; i < least.size(); i += 2) {
      keys.push_back(Combine(least[i], least[i + 1]));
    }
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

}  // namespace kith
