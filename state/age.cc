#include "state/age.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/charconv.h>

#include "base/text.h"

namespace kith {
namespace {

namespace chrono = std::chrono;
using Day = chrono::sys_days;

constexpr double kOldestAge = 130;
constexpr std::string_view kDigits = "0123456789";

bool Take(std::string_view& text, std::initializer_list<std::string_view> starts) {
  const auto* const start =
      std::ranges::find_if(starts, [&](std::string_view word) { return text.starts_with(word); });
  if (start != starts.end()) text = Trimmed(text.substr(start->size()));
  return start != starts.end();
}

std::optional<double> TakeNumber(std::string_view& text) {
  double number = 0;
  const auto [end, error] = absl::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !std::isfinite(number) || text.starts_with("0x")) return std::nullopt;
  text = Trimmed({end, text.end()});
  return number;
}

// "17", "17,5 years", "18 months", "13-17", "18+" or "under 21". A range counts as its start.
std::optional<int> ReadYears(std::string_view written, double per_year) {
  std::string folded = Folded(written);
  std::ranges::replace(folded, ',', '.');
  std::string_view text = folded;
  if (Take(text, {"<", "≤", "under", "below", "less than", "up to", "minor", "child"})) return 0;
  if (text == "adult") return kAdultAge;
  Take(text, {">=", ">", "≥", "over", "above", "about", "~", "[", "("});
  std::optional<double> count = TakeNumber(text);
  if (!count) return std::nullopt;
  if ((Take(text, {"-", "–", "to", "."}) || text.find_first_of(kDigits) == 0) && !text.empty()) {
    count = std::min(count, TakeNumber(text));
  }
  if (Take(text, {"mo", "mth"}) || text == "m") {
    per_year = 12;
  } else if (Take(text, {"w", "d"})) {
    return 0;
  } else if (!text.empty() &&
             !Take(text, {"y", "+", "]", ")", "and o", "or o", "or m", "ans", "años", "anos",
                          "anni", "ja"}) &&
             text != "s") {
    return std::nullopt;
  }
  if (!count || std::abs(*count) > kOldestAge * per_year) return std::nullopt;
  return static_cast<int>(*count / per_year);
}

// Gathers the days that one birth date can mean.
class Readings {
 public:
  explicit Readings(Time today) : today_(today) {}

  void OfNumber(std::int64_t number, std::string digits) {
    // Within a few years of 1970, a count's size no longer tells its unit.
    const absl::StatusOr<Time> counted = TimeFromCount(number);
    Add(counted);
    if (!counted.ok() || *counted > today_) {
      for (std::int64_t per_second = 1'000;
           per_second <= 1'000'000'000 && std::abs(number) > 100'000; per_second *= 1'000) {
        const absl::StatusOr<Time> time = TimeFromUnix(number / per_second);
        if (Add(time) && *time <= today_) break;
      }
    }
    if (number < 0) return;
    if (digits.size() == 2) OfText(WithCentury(digits, 0));
    if (digits.size() == 4) OfText(digits);
    if (digits.size() == 5) Add(TimeFromCount(number - kSpreadsheetDaysTo1970));
    if (digits.size() == 6) {
      OfText(digits.substr(0, 4) + "-" + digits.substr(4));
      OfText(WithCentury(digits, 0));
      digits = WithCentury(digits, 4);
    }
    if (digits.size() == 7) digits.insert(0, 1, '0');
    if (digits.size() != 8) return;
    OfText(digits);
    OfText(digits.insert(4, "/").insert(2, "/"));
  }

  void OfText(std::string text) {
    const std::size_t last_mark = text.find_last_not_of(kDigits);
    const bool short_year = text.size() >= 6 && text.size() <= 9 && last_mark == text.size() - 3 &&
                            text.find_first_not_of(kDigits) <= 2;
    if (short_year) {
      if (text[2] == '-' && text[5] == '-') OfWholeYear(WithCentury(text, 0));
      text = WithCentury(text, text.size() - 2);
    }
    OfWholeYear(text);
  }

  // Any year in it, as in "21 mars 2011" or "the 1990s".
  void OfWords(std::string_view text) {
    for (std::size_t start = text.find_first_of(kDigits); start != std::string::npos;) {
      const std::size_t end = std::min(text.find_first_not_of(kDigits, start), text.size());
      std::string year(text.substr(start, end - start));
      if (text.substr(end).starts_with('s')) year.back() = '9';
      if (year.size() == 4) OfText(year);
      start = text.find_first_of(kDigits, end);
    }
  }

  bool empty() const { return days_.empty(); }
  std::optional<Day> Youngest() const {
    // A year stands for its end, which may be still to come.
    const chrono::year this_year =
        chrono::year_month_day(chrono::floor<chrono::days>(today_)).year();
    const auto rank = [&](Day day) {
      return std::pair(chrono::year_month_day(day).year() <= this_year, day);
    };
    return empty() ? std::nullopt : std::optional(std::ranges::max(days_, {}, rank));
  }

 private:
  static std::string WithCentury(std::string text, std::size_t at) {
    return text.insert(at, text[at] < '3' ? "20" : "19");
  }

  // A year, or a year and a month, stands for its end.
  void OfWholeYear(const std::string& text) {
    if (Add(ParseTime(text, DateOrder::kDayFirst))) {
      Add(ParseTime(text, DateOrder::kMonthFirst));
      return;
    }
    if (Add(ParseTime(text, DateOrder::kMonthFirst)) || Add(ParseTime(text + "-12-31"))) return;
    const std::size_t at = text.find_first_of("-/. ");
    if (at == std::string::npos) return;
    for (int day = 31; day >= 28; --day) {
      if (Add(ParseTime(fmt::format("{}{}{}", text, text[at], day))) ||
          Add(ParseTime(fmt::format("{}{}{}", day, text[at], text), DateOrder::kDayFirst))) {
        return;
      }
    }
  }

  bool Add(const absl::StatusOr<Time>& time) {
    if (time.ok()) days_.push_back(chrono::floor<chrono::days>(*time));
    return time.ok();
  }

  Time today_;
  std::vector<Day> days_;
};

// What a database holds in a date column that may not be null.
bool IsZeroDate(std::string_view text) {
  return text.find_first_not_of("0-/.: ") == std::string::npos || text.starts_with("0001-01-01") ||
         text.starts_with("1900-01-01") || text.starts_with("1970-01-01");
}

AgeColumn Classify(std::string_view name) {
  using enum AgeColumn;
  static const absl::flat_hash_map<std::string, AgeColumn> known = [] {
    absl::flat_hash_map<std::string, AgeColumn> names;
    for (const char* years :
         {"age", "ageyears", "ageyrs", "ageinyears", "agegroup", "agerange", "ageband",
          "agebracket", "agecategory", "yearsold", "edad", "idade", "leeftijd"}) {
      names[years] = kYears;
    }
    for (const char* months : {"agemonths", "ageinmonths"}) names[months] = kMonths;
    for (const char* year :
         {"birthyear", "birthyr", "yearofbirth", "yearborn", "yob", "geburtsjahr"}) {
      names[year] = kBirthYear;
    }
    for (const char* birth :
         {"birth", "birthdate", "birthday", "birthdt", "dateofbirth", "datebirth", "dob", "bday",
          "bdate", "born", "bornon", "bornat", "geburtsdatum", "datedenaissance", "datenaissance",
          "fechadenacimiento", "fechanacimiento"}) {
      names[birth] = kBirthDate;
    }
    return names;
  }();
  const auto find = [](std::string_view part) {
    std::string letters = WithoutAccents(part);
    std::erase_if(letters, [](char c) { return !absl::ascii_isalpha(c); });
    absl::AsciiStrToLower(&letters);
    std::string_view rest = letters;
    Take(rest, {"user", "person", "profile", "member", "customer", "student", "current"});
    const auto found = known.find(std::string(rest));
    return found == known.end() ? kNone : found->second;
  };
  // With a unit or a type after it, or a path before it.
  const std::string_view bare = name.substr(0, name.find_first_of("([:"));
  for (const std::string_view part : {name, bare, bare.substr(bare.rfind('.') + 1)}) {
    if (const AgeColumn column = find(part); column != kNone) return column;
  }
  return kNone;
}

}  // namespace

// A feed has few names, and asks about them for each row.
AgeColumn AgeColumnOf(std::string_view name) {
  constexpr std::size_t kMostRemembered = 4096;
  thread_local absl::flat_hash_map<std::string, AgeColumn> remembered;
  const auto found = remembered.find(absl::string_view(name.data(), name.size()));
  if (found != remembered.end()) return found->second;
  if (remembered.size() == kMostRemembered) remembered.clear();
  return remembered[std::string(name)] = Classify(name);
}

std::optional<Day> ReadBirthDate(std::string_view text, Time today) {
  Readings readings(today);
  std::string_view rest = text;
  const std::optional<double> number = TakeNumber(rest);
  if (number && rest.empty() && *number == std::floor(*number) && std::abs(*number) < 9e18) {
    const auto whole = static_cast<std::int64_t>(*number);
    const bool plain = text.find_first_not_of(kDigits) == std::string::npos;
    readings.OfNumber(whole, plain ? std::string(text) : std::to_string(whole));
    return readings.Youngest();
  }
  readings.OfText(std::string(text));
  if (readings.empty() && number && rest.empty() && std::abs(*number) < 9e18 && *number > 1e4) {
    return ReadBirthDate(std::to_string(static_cast<std::int64_t>(*number)), today);
  }
  if (readings.empty()) readings.OfWords(text);
  return readings.Youngest();
}

void StatedAge::Add(std::string_view name, std::string_view value, Time today) {
  const AgeColumn column = AgeColumnOf(name);
  value = Trimmed(value);
  if (column == AgeColumn::kNone || MeansUnknown(value)) return;
  if (column >= AgeColumn::kBirthYear) {
    const bool day_of_month = Keyword(name) == "birth_day" && value.size() <= 2;
    if (IsZeroDate(value) || day_of_month) return;
  } else if (const auto read = ReadYears(value, column == AgeColumn::kMonths ? 12 : 1)) {
    years = std::min(*read, years.value_or(*read));
    return;
  }
  // Where a number may be a year or an age, even a mistyped one, it is no count from 1970.
  if (value.ends_with(".0") || value.ends_with(",0")) value.remove_suffix(2);
  const bool number = value.find_first_not_of("0123456789-") == std::string::npos;
  const bool year = value.size() == 4 && value >= "1900" && value <= "2200";
  const bool may_count = column == AgeColumn::kBirthDate
                             ? !year
                             : column == AgeColumn::kBirthYear && (!number || value.size() == 2);
  Readings dates(today);
  if (!may_count) dates.OfText(std::string(value));
  const std::optional<Day> day = may_count ? ReadBirthDate(value, today) : dates.Youngest();
  unreadable |= !day;
  if (day) born = std::max(born, std::optional<chrono::year_month_day>(*day));
}

std::optional<int> StatedAge::At(Time now) const {
  if (unreadable) return 0;
  if (!born) return years;
  const chrono::year_month_day today = chrono::floor<chrono::days>(now);
  const bool birthday_to_come = today.month() / today.day() < born->month() / born->day();
  const auto lived =
      static_cast<int>((today.year() - born->year()).count()) - (birthday_to_come ? 1 : 0);
  return std::min(lived, years.value_or(lived));
}

}  // namespace kith
