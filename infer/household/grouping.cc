#include "infer/household/grouping.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include <absl/container/flat_hash_map.h>

namespace kith {
namespace {

// The links between two groups.
struct Bond {
  Bond& operator+=(Bond other) {
    sum += other.sum;
    strong |= other.strong;
    return *this;
  }

  double sum = 0;
  bool strong = false;
};

}  // namespace

double BarToMerge(std::size_t members, std::size_t others) {
  return kHousemateBar * std::pow(static_cast<double>(members * others), -0.15);
}

std::vector<std::uint32_t> GroupByAverageLink(
    std::vector<std::uint64_t> declared, std::span<const ScoredPair> pairs,
    const std::function<bool(std::uint32_t, std::uint32_t)>& apart) {
  const auto size = static_cast<std::uint32_t>(declared.size());
  std::vector<std::uint32_t> leader(size);
  std::vector<std::size_t> members(size);
  std::vector<std::vector<std::uint32_t>> items(apart ? size : 0);  // of each group
  absl::flat_hash_map<std::uint64_t, std::uint32_t> founders;
  for (std::uint32_t item = 0; item < size; ++item) {
    leader[item] =
        declared[item] == 0 ? item : founders.try_emplace(declared[item], item).first->second;
    ++members[leader[item]];
    if (apart) items[leader[item]].push_back(item);
  }
  std::vector<absl::flat_hash_map<std::uint32_t, Bond>> bonds(size);  // to each other group
  const auto mean = [&](std::uint32_t a, std::uint32_t b) {
    return bonds[a][b].sum / static_cast<double>(members[a] * members[b]);
  };

  using Offer = std::tuple<double, std::uint32_t, std::uint32_t>;  // minus the mean, then a < b
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  const auto offer = [&](std::uint32_t a, std::uint32_t b) {
    // A declared household has no need of the benefit of the doubt.
    const double bar =
        declared[a] != 0 || declared[b] != 0 ? kHousemateBar : BarToMerge(members[a], members[b]);
    if (bonds[a][b].strong && mean(a, b) >= bar) {
      offers.emplace(-mean(a, b), std::min(a, b), std::max(a, b));
    }
  };
  for (const auto [a, b, probability] : pairs) {
    if (leader[a] == leader[b]) continue;
    bonds[leader[a]][leader[b]] = bonds[leader[b]][leader[a]] +=
        {probability, probability >= kHousemateBar};
    offer(leader[a], leader[b]);
  }

  while (!offers.empty()) {
    const auto [offered, kept, absorbed] = offers.top();
    offers.pop();
    if (leader[kept] != kept || leader[absorbed] != absorbed || -offered != mean(kept, absorbed)) {
      continue;  // one of the two has changed since
    }
    if (declared[kept] != 0 && declared[absorbed] != 0) continue;
    if (apart) {
      const auto& theirs = items[absorbed];
      const auto objects = [&](std::uint32_t a) {
        return std::ranges::any_of(theirs, [&](std::uint32_t b) { return apart(a, b); });
      };
      if (std::ranges::any_of(items[kept], objects)) continue;
      items[kept].insert(items[kept].end(), theirs.begin(), theirs.end());
    }
    leader[absorbed] = kept;
    declared[kept] |= declared[absorbed];
    members[kept] += members[absorbed];
    for (const auto& [other, bond] : std::exchange(bonds[absorbed], {})) {
      bonds[other].erase(absorbed);
      if (other != kept) bonds[other][kept] = bonds[kept][other] += bond;
    }
    for (const auto& entry : bonds[kept]) offer(kept, entry.first);
  }
  for (std::uint32_t& item : leader) item = leader[item];  // leaders are lesser, so already final
  return leader;
}

}  // namespace kith
