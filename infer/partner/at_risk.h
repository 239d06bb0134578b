// Declared couples whom recursive dispersion does not single out are likelier to part (Backstrom
// and Kleinberg, 2014). That is an association in a population, and no forecast for one couple.
#pragma once

#include <optional>

#include "state/state.h"

namespace kith {

// Whether recursive dispersion ranks `partner` first among the ego's friends.
bool RanksFirst(const State& state, ProfileId ego, ProfileId partner);

// Follows a declared partner's rank through event time. A relationship is at risk once a partner
// who ranked first for 30 days has not for 14, until they rank first again.
struct RankWatch {
  RankWatch After(bool first_now, Time now) const;
  // When it will become at risk, unless the rank changes.
  std::optional<Time> due() const;
  bool operator==(const RankWatch&) const = default;

  bool first = false;
  Time since{};              // that has held from then
  bool established = false;  // before that, they had ranked first for long enough
  bool at_risk = false;
};

}  // namespace kith
