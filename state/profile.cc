#include "state/profile.h"

#include <algorithm>
#include <charconv>

namespace kith {
namespace {

constexpr int kAdultAge = 18;

std::optional<Time> FromAge(std::string_view age) {
  if (age.starts_with('<') || age.starts_with("under") || age.starts_with("Under")) {
    return Time::max();
  }
  int years = 0;  // also the start of "17 years", "17.5" and "13-17"
  if (std::from_chars(age.begin(), age.end(), years).ec != std::errc()) return std::nullopt;
  return years < kAdultAge ? Time::max() : Time::min();
}

std::optional<Time> FromBirthDate(const std::string& date) {
  std::optional<Time> born;
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst}) {
    // A year, or a year and a month, stands for its end.
    for (const char* rest : {"", "-31", "-30", "-29", "-28", "-12-31"}) {
      if (const auto time = ParseTime(date + rest, order); time.ok()) {
        born = std::max(born, std::optional(*time));
        break;
      }
    }
  }
  if (!born) return std::nullopt;
  const std::chrono::year_month_day birthday(std::chrono::floor<std::chrono::days>(*born));
  return std::chrono::sys_days(birthday + std::chrono::years(kAdultAge));
}

}  // namespace

std::optional<Time> AdultFrom(const std::vector<Attribute>& attributes) {
  std::optional<Time> latest;
  for (const auto& [name, value] : attributes) {
    if (name == "age") latest = std::max(latest, FromAge(value));
    if (name == "birth_date" || name == "birthdate" || name == "date_of_birth" || name == "dob") {
      latest = std::max(latest, FromBirthDate(value));
    }
  }
  return latest;
}

}  // namespace kith
