// Louvain communities (Blondel and others, 2008), at resolution 1. Each node in turn moves to the
// neighbouring community that most raises modularity, on a strict gain only, until none moves.
// Communities then become nodes, and it starts again. Integers keep it exact.
#pragma once

#include <cstdint>
#include <vector>

namespace kith {

// Each node's community, a number below the count of nodes. `lists` has each tie in both
// directions.
std::vector<std::uint32_t> LouvainCommunities(const std::vector<std::vector<std::uint32_t>>& lists);

}  // namespace kith
