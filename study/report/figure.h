#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>

namespace kith {

// A number, or why there is none. It is never NaN.
struct Figure {
  Figure(double value) : value(value) {}  // NOLINT(google-explicit-constructor)
  static Figure Undefined(std::string reason) {
    Figure figure(0);
    figure.value.reset();
    figure.reason = std::move(reason);
    return figure;
  }
  static Figure Ratio(double part, double whole, std::string reason) {
    return whole == 0 ? Undefined(std::move(reason)) : Figure(part / whole);
  }

  std::string Text(int decimals = 3) const {
    return value ? fmt::format("{:.{}f}", *value, decimals) : fmt::format("undefined ({})", reason);
  }

  std::optional<double> value;
  std::string reason;
};

}  // namespace kith
