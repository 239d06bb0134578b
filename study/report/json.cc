#include "study/report/json.h"

#include <absl/strings/str_replace.h>

#include "base/text.h"

namespace kith {
namespace {

std::string Block(char open, const std::vector<std::string>& items, char close) {
  if (items.empty()) return {open, close};
  const std::string lines = fmt::format("\n{}", fmt::join(items, ",\n"));
  return fmt::format("{}{}\n{}", open, absl::StrReplaceAll(lines, {{"\n", "\n  "}}), close);
}

}  // namespace

JsonObject& JsonObject::Raw(std::string_view key, std::string_view json) {
  members_.push_back(fmt::format("{}: {}", AsJson(key), json));
  return *this;
}

JsonObject& JsonObject::Set(std::string_view key, const Figure& figure) {
  if (figure.value) return Raw(key, fmt::format("{:.7g}", *figure.value));
  return Raw(key, "null").Text(std::string(key) + "_undefined", figure.reason);
}

JsonObject& JsonObject::Text(std::string_view key, std::string_view text) {
  return Raw(key, AsJson(text));
}

JsonObject& JsonObject::List(std::string_view key, std::span<const double> numbers) {
  return Raw(key, fmt::format("[{:.7g}]", fmt::join(numbers, ", ")));
}

JsonObject& JsonObject::List(std::string_view key, std::span<const JsonObject> objects) {
  std::vector<std::string> items;
  for (const JsonObject& object : objects) items.push_back(object.ToText());
  return Raw(key, Block('[', items, ']'));
}

std::string JsonObject::ToText() const { return Block('{', members_, '}'); }

}  // namespace kith
