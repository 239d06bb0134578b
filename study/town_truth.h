// The truth about a simulated town, in the forms that checks need.
#pragma once

#include "stream/files/event_log.h"
#include "study/town.h"

namespace kith {

// What everyone would declare if all were open: their status at first, and each change of it.
EventLog Declarations(const TownTruth& truth);

// Whether somebody moved into or out of the person's household in the 60 days before.
bool MovedLately(const TownTruth::Resident& resident, Time time);

}  // namespace kith
