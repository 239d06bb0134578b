// report.json, as it is written.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "study/report/figure.h"

namespace kith {

// Members keep their order.
class JsonObject {
 public:
  // An undefined figure is null, beside a member KEY_undefined that has the reason.
  JsonObject& Set(std::string_view key, const Figure& figure);
  JsonObject& Count(std::string_view key, std::size_t count) {
    return Raw(key, std::to_string(count));
  }
  JsonObject& Text(std::string_view key, std::string_view text);
  JsonObject& List(std::string_view key, std::span<const double> numbers);
  JsonObject& List(std::string_view key, std::span<const JsonObject> objects);
  JsonObject& Nest(std::string_view key, const JsonObject& object) {
    return Raw(key, object.ToText());
  }

  std::string ToText() const;

 private:
  JsonObject& Raw(std::string_view key, std::string_view json);

  std::vector<std::string> members_;
};

}  // namespace kith
