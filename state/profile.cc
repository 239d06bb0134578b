#include "state/profile.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <absl/strings/numbers.h>

namespace kith {
namespace {

using Date = std::chrono::year_month_day;

constexpr double kMaxYears = 1'000;

Date DateOf(Time time) { return std::chrono::floor<std::chrono::days>(time); }

std::optional<int> ReadYears(const std::string& age) {
  if (age.starts_with('<') || age.starts_with("under") || age.starts_with("Under")) return 0;
  char* end = nullptr;
  const double years = std::strtod(age.c_str(), &end);  // also of "17 years", "17,5" and "13-17"
  if (end == age.c_str() || !(std::abs(years) < kMaxYears)) return std::nullopt;
  return static_cast<int>(years);
}

// A date that a spreadsheet or a database has turned into a number.
std::optional<Date> ReadDayNumber(const std::string& text) {
  std::int64_t number = 0;
  if (!absl::SimpleAtoi(text, &number)) return std::nullopt;
  if (text.size() == 5) {  // days since 1970, or since 1900 where that would be in the future
    return std::chrono::sys_days(std::chrono::days(
        number < kSpreadsheetDaysTo1970 ? number : number - kSpreadsheetDaysTo1970));
  }
  const auto time = TimeFromUnix(text.size() > 11 ? number / 1000 : number);
  return text.size() > 8 && time.ok() ? std::optional(DateOf(*time)) : std::nullopt;
}

std::optional<Date> ReadBirthDate(std::string date) {
  std::optional<Date> born = ReadDayNumber(date);
  const bool short_year = date.size() >= 6 && date.size() <= 9 &&
                          date.find_first_not_of("0123456789") <= 2 &&
                          date.find_last_not_of("0123456789") == date.size() - 3;
  if (short_year) date.insert(date.size() - 2, date[date.size() - 2] < '3' ? "20" : "19");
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

bool TellsAge(std::string_view name) {
  return name == "age" || name == "birth_date" || name == "birthdate" || name == "date_of_birth" ||
         name == "dob" || name == "birthday";
}

StatedAge StatedAge::Of(const std::vector<Attribute>& attributes) {
  StatedAge age;
  for (const auto& [name, value] : attributes) {
    if (name == "age") {
      age.years = ReadYears(value);
    } else if (TellsAge(name)) {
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
