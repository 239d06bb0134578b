#include "infer/partner/louvain.h"

#include <numeric>
#include <utility>

namespace kith {
namespace {

using Lists = std::vector<std::vector<std::uint32_t>>;  // a repeated entry is a heavier tie

// Moves nodes between communities, which start as single nodes. False if none moves.
bool MoveNodes(const Lists& lists, std::vector<std::uint32_t>& community) {
  std::vector<std::int64_t> volume(lists.size());
  std::int64_t total = 0;
  for (std::size_t node = 0; node < lists.size(); ++node) {
    total += volume[node] = std::ssize(lists[node]);
  }
  std::vector<std::int64_t> ties_to(lists.size());
  bool any = false;
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::uint32_t node = 0; node < lists.size(); ++node) {
      const std::int64_t degree = std::ssize(lists[node]);
      for (const std::uint32_t other : lists[node]) {
        ties_to[community[other]] += other == node ? 0 : 1;
      }
      std::uint32_t best = community[node];
      volume[best] -= degree;
      const auto gain = [&](std::uint32_t to) { return total * ties_to[to] - volume[to] * degree; };
      for (const std::uint32_t other : lists[node]) {
        if (gain(community[other]) > gain(best)) best = community[other];
      }
      for (const std::uint32_t other : lists[node]) ties_to[community[other]] = 0;
      volume[best] += degree;
      if (std::exchange(community[node], best) != best) any = moved = true;
    }
  }
  return any;
}

}  // namespace

std::vector<std::uint32_t> LouvainCommunities(const Lists& lists) {
  std::vector<std::uint32_t> result(lists.size());
  std::iota(result.begin(), result.end(), 0);
  const std::vector<std::uint32_t> singles = result;
  Lists level = lists;
  for (std::vector<std::uint32_t> community = singles; MoveNodes(level, community);
       community = singles) {
    Lists contracted(level.size());
    for (std::size_t node = 0; node < level.size(); ++node) {
      for (const std::uint32_t other : level[node]) {
        contracted[community[node]].push_back(community[other]);
      }
    }
    level = std::move(contracted);
    for (std::uint32_t& node : result) node = community[node];
  }
  return result;
}

}  // namespace kith
