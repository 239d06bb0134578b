// How often each graph of three or four nodes is induced among an ego's friends (Ugander, Backstrom
// and Kleinberg, 2013). Only triangles, cliques and cycles are searched for: the rest follow from
// those and the degrees.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "state/circle.h"

namespace kith {

struct SubgraphClass {
  std::string_view name;
  int nodes;
  std::string_view degrees;  // in rising order; no two classes have the same
  int ties;
  int labellings;
};

inline constexpr std::array<SubgraphClass, 15> kSubgraphClasses = {{
    {"empty3", 3, "000", 0, 1},
    {"edge3", 3, "011", 1, 3},
    {"wedge3", 3, "112", 2, 3},
    {"triangle3", 3, "222", 3, 1},
    {"empty4", 4, "0000", 0, 1},
    {"edge4", 4, "0011", 1, 6},
    {"matching4", 4, "1111", 2, 3},
    {"wedge4", 4, "0112", 2, 12},
    {"triangle4", 4, "0222", 3, 4},
    {"star4", 4, "1113", 3, 4},
    {"path4", 4, "1122", 3, 12},
    {"cycle4", 4, "2222", 4, 3},
    {"paw4", 4, "1223", 4, 12},
    {"diamond4", 4, "2233", 5, 6},
    {"clique4", 4, "3333", 6, 1},
}};

// These are in the order of kSubgraphClasses.
using SubgraphCounts = std::array<std::uint64_t, kSubgraphClasses.size()>;
using SubgraphFrequencies = std::array<double, kSubgraphClasses.size()>;

// The circle must have rows. Safe to call from many threads.
SubgraphCounts CountSubgraphs(const Circle& circle);

// Each count's share of those with as many nodes, or 0 if the circle has fewer friends than that.
SubgraphFrequencies FrequenciesOf(const SubgraphCounts& counts);

}  // namespace kith
