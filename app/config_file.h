// Reads options from TOML, behind a light header.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "base/status.h"

namespace kith {

struct ConfigEntry {
  std::string name;
  // As they would be typed. A table's are its settings, each as `path.to.key=value`.
  std::vector<std::string> values;
};

// No error quotes the file, which may hold secrets.
absl::StatusOr<std::vector<ConfigEntry>> ReadConfig(std::istream& file);

}  // namespace kith
