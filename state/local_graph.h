// A graph of the size of one ego's surroundings, held both as lists and as bit rows, and the exact
// counts on it that are worth the widest vectors that the CPU has.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "state/bit_matrix.h"

namespace kith {

struct LocalGraph {
  using Node = std::uint16_t;

  // Each list comes out in rising order.
  static LocalGraph FromRows(BitMatrix rows);

  Slot size() const { return static_cast<Slot>(starts.size() - 1); }
  std::size_t ties() const { return starts.back() / 2; }
  std::span<const Node> operator[](Slot node) const {
    return {neighbours.data() + starts[node], neighbours.data() + starts[node + 1]};
  }

  std::vector<std::size_t> starts = {0};
  std::vector<Node> neighbours;
  BitMatrix rows;
};

// Gives each node's row of `wider` the bits of its own row in `near` and those of its neighbours.
// If `near` says who is within k hops, `wider` says who is within k + 1. Returns how many bits it
// has.
std::uint64_t Widen(const LocalGraph& graph, const BitMatrix& near, BitMatrix& wider);

// One count per node for each of several sources. Counts wrap around.
struct alignas(64) Walks : std::array<std::uint32_t, 32> {};

// From the walks of k steps to their neighbours, those of k + 1 steps to each of `nodes`.
void ExtendWalks(const LocalGraph& graph, std::span<const Walks> walks, std::span<const Slot> nodes,
                 std::span<Walks> longer);

std::uint64_t CountTriangles(const LocalGraph& graph);

// Subgraphs, whether or not they are induced.
struct DenseSubgraphs {
  std::uint64_t triangles = 0, paws = 0, diamonds = 0, cliques = 0;
};

// It is quickest when the nodes of highest degree come first.
DenseSubgraphs CountDenseSubgraphs(const LocalGraph& graph);

}  // namespace kith
