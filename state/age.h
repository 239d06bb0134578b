// The one reader of ages and birth dates. It fails closed: of two readings it takes the younger,
// and what it cannot read counts as a child's age.
#pragma once

#include <optional>
#include <string_view>

#include "base/time.h"

namespace kith {

inline constexpr int kAdultAge = 18;

enum class AgeColumn : std::uint8_t { kNone, kYears, kMonths, kBirthYear, kBirthDate };

// What an attribute of that name holds, however the name is spelt: `dateOfBirth`, `Age (years)`.
AgeColumn AgeColumnOf(std::string_view name);
inline bool TellsAge(std::string_view name) { return AgeColumnOf(name) != AgeColumn::kNone; }

// The latest day that the text can mean. One after `today` counts only if there is no other.
std::optional<std::chrono::sys_days> ReadBirthDate(std::string_view text, Time today);

// Stands in for an age whose own text is lost.
inline constexpr std::string_view kUnreadableAge = "unreadable";

// What a profile's attributes say of its age.
struct StatedAge {
  // Takes in one attribute, whatever it is about.
  void Add(std::string_view name, std::string_view value, Time today);

  // In whole years, or nullopt if they do not say.
  std::optional<int> At(Time now) const;
  bool stated() const { return *this != StatedAge(); }
  bool operator==(const StatedAge&) const = default;

  std::optional<int> years;  // which does not advance
  std::optional<std::chrono::year_month_day> born;
  bool unreadable = false;
};

}  // namespace kith
