// What discovery chose and found, for people. Neither form holds an id or any other text of a
// user's.
#pragma once

#include <string>

#include "study/pattern/discovery.h"

namespace kith {

std::string SummaryOf(const Discovery& found, const DiscoveryOptions& options);

// One HTML file that needs no other, and no script. It draws a typical ego of each cluster.
std::string PageOf(const State& state, const Discovery& found, const DiscoveryOptions& options);

}  // namespace kith
