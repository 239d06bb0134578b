#include "app/config_file.h"

#include <algorithm>
#include <sstream>

#include <toml++/toml.h>

#include "stream/files/csv.h"

namespace kith {
namespace {

std::string Spelt(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  std::ostringstream spelt;
  node.visit([&](const auto& value) { spelt << value; });
  return spelt.str();
}

void Flatten(const toml::node& node, const std::string& path, std::vector<std::string>& values) {
  if (const auto* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      Flatten(value, fmt::format("{}{}{}", path, path.empty() ? "" : ".", key.str()), values);
    }
  } else if (const auto* array = node.as_array()) {
    for (const toml::node& item : *array) Flatten(item, path, values);
  } else {
    values.push_back(path.empty() ? Spelt(node) : path + "=" + Spelt(node));
  }
}

}  // namespace

absl::StatusOr<std::vector<ConfigEntry>> ReadConfig(std::istream& file) {
  toml::table options;
  try {
    options = toml::parse(std::string(std::istreambuf_iterator<char>(file), {}));
  } catch (const toml::parse_error& error) {
    return WrongCall("--config: line {}, column {} is not valid TOML. Is some text not in quotes?",
                     error.source().begin.line, error.source().begin.column);
  }
  std::vector<ConfigEntry> entries;
  for (const auto& [key, value] : options) {
    ConfigEntry& entry = entries.emplace_back(ConfigEntry{std::string(key.str()), {}});
    std::ranges::replace(entry.name, '_', '-');
    Flatten(value, "", entry.values);
    // That option splits its values at commas, and a column's name may hold one.
    if (entry.name == "columns" && value.is_table()) {
      std::ranges::transform(entry.values, entry.values.begin(), CsvCell);
    }
  }
  return entries;
}

}  // namespace kith
