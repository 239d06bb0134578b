// The options that say where ties come from.
#pragma once

#include "app/flags.h"

namespace kith {

struct EventFiles;
struct TieOptions;

void DeclareTies(Flags& flags, TieOptions& ties);

// Where ties come from interactions and no file is given as such, a table of timed pairs is one.
void FindInteractions(const TieOptions& ties, EventFiles& input);

}  // namespace kith
