// Ranks an ego's friends by parametric dispersion (Backstrom and Kleinberg, 2014): a partner's
// friends are many of the ego's own, drawn from groups that nothing else connects.
#pragma once

#include <array>

#include "state/state.h"

namespace kith {

double ParametricDispersion(TieCounts tie);

struct Candidate {
  ProfileId id = kNobody;
  TieCounts tie;
  double score = 0;
  // Its share of the best few scores, sharpened. It says how clear the lead is.
  double probability = 0;
};

// The best first; `id` is kNobody where friends run out. Minors and those who opted out are ranked
// too, so that a runner-up is never promoted. The ego must be tracked, and not too large.
using Ranking = std::array<Candidate, 3>;
Ranking RankFriends(const State& state, ProfileId ego);

}  // namespace kith
