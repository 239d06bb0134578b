#include "infer/household/grouping.h"

#include <numeric>
#include <queue>
#include <tuple>

#include <absl/container/flat_hash_map.h>

namespace kith {

std::vector<std::uint32_t> GroupByAverageLink(std::uint32_t size,
                                              std::span<const ScoredPair> pairs) {
  std::vector<std::uint32_t> leader(size);
  std::iota(leader.begin(), leader.end(), 0);
  std::vector<double> members(size, 1);
  std::vector<absl::flat_hash_map<std::uint32_t, double>> sums(size);  // to each other group
  const auto mean = [&](std::uint32_t a, std::uint32_t b) {
    return sums[a][b] / (members[a] * members[b]);
  };

  using Offer = std::tuple<double, std::uint32_t, std::uint32_t>;  // minus the mean, then a < b
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  const auto offer = [&](std::uint32_t a, std::uint32_t b) {
    if (mean(a, b) >= kHousemateBar) offers.emplace(-mean(a, b), std::min(a, b), std::max(a, b));
  };
  for (const auto [a, b, probability] : pairs) {
    sums[a][b] = sums[b][a] = probability;
    offer(a, b);
  }

  while (!offers.empty()) {
    const auto [offered, kept, absorbed] = offers.top();
    offers.pop();
    if (leader[kept] != kept || leader[absorbed] != absorbed || -offered != mean(kept, absorbed)) {
      continue;  // one of the two has changed since
    }
    leader[absorbed] = kept;
    members[kept] += members[absorbed];
    for (const auto& [other, sum] : std::exchange(sums[absorbed], {})) {
      sums[other].erase(absorbed);
      if (other != kept) sums[other][kept] = sums[kept][other] += sum;
    }
    for (const auto& entry : sums[kept]) offer(kept, entry.first);
  }
  for (std::uint32_t& item : leader) item = leader[item];  // leaders are lesser, so already final
  return leader;
}

}  // namespace kith
