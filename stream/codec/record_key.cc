#include "stream/codec/record_key.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "stream/codec/envelope.h"

namespace kith {
namespace {

std::optional<std::string> IdIn(JsonValue value) {
  if (std::string_view text; value.get(text) == simdjson::SUCCESS) return std::string(text);
  if (value.is_int64() || value.is_uint64()) return simdjson::minify(value);
  JsonObject object;
  if (value.get(object) != simdjson::SUCCESS) return std::nullopt;
  if (object.size() == 1) return IdIn(object.begin().value());
  const auto payload = FieldOf<JsonValue>(object, "payload");
  return payload && FieldOf<JsonValue>(object, "schema") ? IdIn(*payload) : std::nullopt;
}

std::optional<std::string> IdInJson(std::string_view json) {
  simdjson::dom::parser parser;
  JsonValue value;
  return parser.parse(json.data(), json.size()).get(value) == simdjson::SUCCESS ? IdIn(value)
                                                                                : std::nullopt;
}

}  // namespace

std::optional<std::string> IdInKey(std::string_view key) {
  constexpr std::size_t kFrameBytes = 5;
  if (key.starts_with('"') || key.starts_with('{')) return IdInJson(key);
  if (IsUtf8(key) && std::ranges::none_of(key, absl::ascii_iscntrl)) return std::string(key);
  if (key.size() == 4 || key.size() == 8) {
    std::uint64_t bits = (key.front() & 0x80) != 0 ? ~std::uint64_t{0} : 0;
    for (const unsigned char byte : key) bits = bits << 8 | byte;
    return std::to_string(static_cast<std::int64_t>(bits));
  }
  return key.size() > kFrameBytes && key.front() == 0 ? IdInJson(key.substr(kFrameBytes))
                                                      : std::nullopt;
}

}  // namespace kith
