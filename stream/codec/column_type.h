// What Kafka Connect's schema says of a column, and what its values then mean.
#pragma once

#include <optional>
#include <string>

#include "stream/codec/envelope.h"

namespace kith {

struct ColumnType {
  // Nullopt unless the schema, of a change or of a bare row, has that column.
  static std::optional<ColumnType> Of(JsonObject schema, std::string_view column);

  std::optional<Duration> unit{};  // of a date or a time, which counts from 1970
  std::optional<int> scale{};      // of a decimal
  bool hides_null = false;         // the converter may send a default in its place
};

absl::StatusOr<Time> TimeFromUnits(std::int64_t count, Duration unit);

// A decimal arrives as the base64 of a big-endian integer. Nullopt if this is none, or over 64
// bits.
std::optional<std::string> SpellDecimal(std::string_view base64, std::int64_t scale);

}  // namespace kith
