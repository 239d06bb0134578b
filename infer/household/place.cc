#include "infer/household/place.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

namespace kith {

std::optional<Place> Place::Parse(std::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(
      absl::string_view(text.data(), text.size()), absl::ByAnyChar(",; ()[]"), absl::SkipEmpty());
  Place place{};
  const bool valid = parts.size() == 2 && absl::SimpleAtof(parts[0], &place.latitude) &&
                     absl::SimpleAtof(parts[1], &place.longitude) &&
                     std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 180;
  return valid ? std::optional(place) : std::nullopt;
}

double Kilometres(Place a, Place b) {
  const auto radians = [](double degrees) { return degrees * std::numbers::pi / 180; };
  const auto haversine = [&](double from, double to) {
    return std::pow(std::sin(radians(to - from) / 2), 2);
  };
  const double chord = haversine(a.latitude, b.latitude) + std::cos(radians(a.latitude)) *
                                                               std::cos(radians(b.latitude)) *
                                                               haversine(a.longitude, b.longitude);
  return 2 * kEarthRadiusKm * std::asin(std::min(1.0, std::sqrt(chord)));
}

}  // namespace kith
