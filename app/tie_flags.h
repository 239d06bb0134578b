// The options that say where ties come from.
#pragma once

#include "app/flags.h"

namespace kith {

struct TieOptions;

void DeclareTies(Flags& flags, TieOptions& ties);

}  // namespace kith
