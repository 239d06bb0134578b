#include "stream/codec/column_type.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

namespace kith {
namespace {

using namespace std::chrono_literals;
using Text = std::string_view;

constexpr std::int64_t kMaxScale = 38;

std::optional<JsonObject> FieldNamed(JsonObject schema, Text name) {
  const auto fields = FieldOf<simdjson::dom::array>(schema, "fields");
  if (!fields) return std::nullopt;
  for (const JsonValue value : *fields) {
    if (JsonObject field;
        value.get(field) == simdjson::SUCCESS && FieldOf<Text>(field, "field") == name)
      return field;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ColumnType> ColumnType::Of(JsonObject schema, Text column) {
  const std::optional<JsonObject> field =
      FieldNamed(FieldNamed(schema, "after").value_or(schema), column);
  if (!field) return std::nullopt;
  const std::optional<JsonValue> fallback = FieldOf<JsonValue>(*field, "default");
  ColumnType type{.hides_null = FieldOf<bool>(*field, "optional") == true && fallback &&
                                !fallback->is_null()};
  const Text name = FieldOf<Text>(*field, "name").value_or("");
  if (name.ends_with(".Date")) type.unit = std::chrono::days(1);
  if (name.ends_with(".Timestamp")) type.unit = 1ms;
  if (name.ends_with(".MicroTimestamp")) type.unit = 1us;
  if (name.ends_with(".NanoTimestamp")) type.unit = 1ns;
  if (const auto parameters = FieldOf<JsonObject>(*field, "parameters");
      parameters && name.ends_with(".Decimal")) {
    if (int scale = 0;
        absl::SimpleAtoi(std::string(FieldOf<Text>(*parameters, "scale").value_or("")), &scale)) {
      type.scale = scale;
    }
  }
  return type;
}

absl::StatusOr<Time> TimeFromUnits(std::int64_t count, Duration unit) {
  if (unit > 1s)
    return TimeFromUnix(std::clamp<std::int64_t>(count, -1'000'000, 1'000'000) * (unit / 1s));
  const std::int64_t per_second = 1s / unit;
  return TimeFromUnix(count / per_second, count % per_second * unit.count());
}

std::optional<std::string> SpellDecimal(Text base64, std::int64_t scale) {
  std::string bytes;
  if (!absl::Base64Unescape({base64.data(), base64.size()}, &bytes) || bytes.empty() ||
      bytes.size() > 8 || scale < 0 || scale > kMaxScale) {
    return std::nullopt;
  }
  const bool negative = (bytes.front() & 0x80) != 0;
  std::uint64_t bits = negative ? ~std::uint64_t{0} : 0;
  for (const unsigned char byte : bytes) bits = bits << 8 | byte;
  std::string digits = fmt::format("{:0{}}", negative ? -bits : bits, scale + 1);
  if (scale > 0) digits.insert(digits.size() - scale, 1, '.');
  return fmt::format("{}{}", negative ? "-" : "", digits);
}

}  // namespace kith
