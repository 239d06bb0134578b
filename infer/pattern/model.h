#pragma once

#include <memory>
#include <string>

#include "base/status.h"

namespace kith {

class PatternModel {
 public:
  static absl::StatusOr<std::shared_ptr<const PatternModel>> Parse(std::string_view /*text*/) {
    return BadInput("is a kind of model that this Kith does not read");
  }
  std::string ToText() const { return {}; }
  // Whether it reads only what `serve` keeps.
  bool live() const { return false; }
  std::uint64_t fingerprint() const { return 0; }
};

}  // namespace kith
