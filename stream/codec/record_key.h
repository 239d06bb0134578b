// Finds an id in a record's key, as the usual serializers write one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kith {

// Reads `ana`, `"ana"`, `{"id":"ana"}`, either of those inside a schema or Schema Registry framing,
// and a big-endian integer of four or eight bytes. Nullopt for anything else.
std::optional<std::string> IdInKey(std::string_view key);

}  // namespace kith
