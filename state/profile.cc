#include "state/profile.h"

#include <algorithm>
#include <charconv>

namespace kith {
namespace {

using Date = std::chrono::year_month_day;

Date DateOf(Time time) { return std::chrono::floor<std::chrono::days>(time); }

std::optional<int> ReadYears(std::string_view age) {
  if (age.starts_with('<') || age.starts_with("under") || age.starts_with("Under")) return 0;
  int years = 0;  // also the start of "17 years", "17.5" and "13-17"
  if (std::from_chars(age.begin(), age.end(), years).ec != std::errc()) return std::nullopt;
  return years;
}

std::optional<Date> ReadBirthDate(const std::string& date) {
  std::optional<Date> born;
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst}) {
    // A year, or a year and a month, stands for its end.
    for (const char* rest : {"", "-31", "-30", "-29", "-28", "-12-31"}) {
      if (const auto time = ParseTime(date + rest, order); time.ok()) {
        born = std::max(born, std::optional(DateOf(*time)));
        break;
      }
    }
  }
  return born;
}

}  // namespace

StatedAge StatedAge::Of(const std::vector<Attribute>& attributes) {
  StatedAge age;
  for (const auto& [name, value] : attributes) {
    if (name == "age") age.years = ReadYears(value);
    if (name == "birth_date" || name == "birthdate" || name == "date_of_birth" || name == "dob") {
      age.born = std::max(age.born, ReadBirthDate(value));
    }
  }
  return age;
}

std::optional<int> StatedAge::At(Time now) const {
  if (!born) return years;
  const Date today = DateOf(now);
  const bool birthday_to_come = today.month() / today.day() < born->month() / born->day();
  const auto lived =
      static_cast<int>((today.year() - born->year()).count()) - (birthday_to_come ? 1 : 0);
  return std::min(lived, years.value_or(lived));
}

}  // namespace kith
