// What the names in a table's header say that it is.
#pragma once

#include <optional>

#include "stream/files/layout.h"

namespace kith {

// Whether the mapping names no column, as with `as_is=true` alone.
bool HasOnlySettings(const Mapping& mapping);

// Completes `layout`, whose names are set, from the user's mappings and the usual names. False if
// those are not a header for that role; an error if they are a broken one.
absl::StatusOr<bool> BindColumns(FileRole role, std::span<const Mapping> given, Layout& layout);

}  // namespace kith
