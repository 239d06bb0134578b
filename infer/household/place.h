// Points on the Earth.
#pragma once

#include <numbers>
#include <optional>
#include <string_view>

namespace kith {

inline constexpr double kEarthRadiusKm = 6371;
inline constexpr double kKilometresPerDegree = kEarthRadiusKm * std::numbers::pi / 180;

struct Place {
  // Reads degrees, latitude first: "45.76, 4.83", "(45.76 4.83)" or "45.76;4.83".
  static std::optional<Place> Parse(std::string_view text);

  float latitude, longitude;  // to within two metres
};

// Along the great circle.
double Kilometres(Place a, Place b);

}  // namespace kith
