// A replica's vitals, for Prometheus and for the dashboard.
#pragma once

#include <string>

#include "kith/v1/api.pb.h"
#include "stream/service/vitals.h"

namespace kith {

std::string AsMetrics(const Vitals& vitals, std::size_t open_streams, Time clock);
v1::StatusAnswer AsStatus(const Vitals& vitals, Time clock);

// Whether the loop still turns. Before it is live, one turn can take as long as a restore, or as
// the broker stays away, and a restart would only begin that again.
bool IsAlive(const Vitals& vitals, Time clock);

}  // namespace kith
