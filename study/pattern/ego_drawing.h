// A picture of one ego's circle. It depends on the graph alone, and names nobody.
#pragma once

#include <complex>
#include <string>
#include <vector>

#include "state/local_graph.h"
#include "state/state.h"

namespace kith {

// Of a larger circle, this many are drawn, picked by the hashes of their ids.
inline constexpr std::size_t kMaxDrawnFriends = 120;

struct EgoLayout {
  EgoLayout(const State& state, ProfileId ego);

  std::vector<ProfileId> friends;
  LocalGraph ties;                           // among those
  std::vector<std::complex<double>> places;  // in the unit disc, with the ego at 0
};

// An <svg> element of 200 by 200 units, with its own colours.
std::string AsSvg(const EgoLayout& layout);

}  // namespace kith
