// `kith demo --watch`: the dashboard on a simulated town, with no broker.
#pragma once

#include "app/http/address.h"
#include "study/town.h"

namespace kith {

// Lives through one day each `pace`, and then keeps the dashboard up until the process is told to
// stop.
absl::Status WatchTown(const TownOptions& town, Duration pace, const HttpOptions& http);

}  // namespace kith
