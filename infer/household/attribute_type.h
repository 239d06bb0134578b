// What an attribute's values are, and so how two of them compare.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace kith {

enum class AttributeType : std::uint8_t { kCategory, kNumber, kDate, kPlace, kIgnored };

inline constexpr std::array<std::string_view, 5> kAttributeTypeNames = {"category", "number",
                                                                        "date", "place", "ignore"};

inline std::string_view NameOf(AttributeType type) {
  return kAttributeTypeNames[static_cast<std::size_t>(type)];
}

// By the attribute's name, as a Keyword().
using AttributeTypes = std::map<std::string, AttributeType>;

}  // namespace kith
