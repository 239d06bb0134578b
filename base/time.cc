#include "base/time.h"

#include <algorithm>
#include <array>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>

namespace kith {
namespace {

namespace chrono = std::chrono;

constexpr chrono::sys_seconds kFirst = chrono::floor<chrono::seconds>(kEarliestTime);
constexpr chrono::sys_seconds kPastLast = chrono::sys_days(chrono::year(2201) / 1 / 1);
constexpr const char* kTooEarly = "the time is before the year 1900";
constexpr const char* kTooLate = "the time is after the year 2200";
constexpr int kMaxDays = 36'500;

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// Reads a time in one pass. Trying strptime's formats in turn would take far longer than the rest
// of a row does.
class TimeScanner {
 public:
  TimeScanner(std::string_view text, DateOrder order) : rest_(text), order_(order) {}

  absl::StatusOr<Time> Scan() {
    Spaces();
    if (Name(kWeekdays) > 0) Gap();
    const chrono::year_month_day date = Date();
    const Duration clock = Clock();
    const chrono::minutes zone = Zone();
    Spaces();
    if (!valid_ || !rest_.empty() || !date.ok()) {
      return BadInput(
          "not a time: write it like 2026-03-01T12:00:00Z, with all four digits of the year");
    }
    if (ambiguous_)
      return BadInput("the day or the month may come first: give --date-order dmy or mdy");
    const auto seconds = chrono::floor<chrono::seconds>(clock);
    const chrono::sys_seconds whole = chrono::sys_days(date) + seconds - zone;
    return TimeFromUnix(whole.time_since_epoch().count(), (clock - seconds).count());
  }

 private:
  chrono::year_month_day Date() {
    int year = 0;
    int month = Name(kMonths);
    int day = 0;
    if (month > 0) {  // March 21, 2026
      Gap();
      day = Number(1, 2);
      Gap();
      year = Number(4, 4);
    } else if (const std::size_t digits = Digits(); digits >= 4) {  // 2026-03-21 or 20260321
      const std::size_t least = digits == 8 ? 2 : 1;
      year = Number(4, 4);
      const char mark = digits == 8 ? '\0' : Mark();
      month = Number(least, 2);
      valid_ &= digits == 8 || Mark() == mark;
      day = Number(least, 2);
    } else {  // 21 Mar 2026, 21.03.2026 or 3/21/2026
      day = Number(1, 2);
      const char mark = Mark();
      Spaces();
      month = Name(kMonths);
      if (month > 0) {
        if (!Take('-') && !Take('/')) Gap();
      } else {
        month = Number(1, 2);
        valid_ &= mark != ' ' && Mark() == mark;
        if (MonthCameFirst(day, month, mark)) std::swap(day, month);
      }
      year = Number(4, 4);
    }
    return chrono::year(year) / month / day;
  }

  bool MonthCameFirst(int first, int second, char mark) {
    if (order_ != DateOrder::kUnknown) return order_ == DateOrder::kMonthFirst;
    if (mark == '.') return false;  // nobody writes the month first with dots
    ambiguous_ = first != second && first <= 12 && second <= 12;
    return second > 12;
  }

  Duration Clock() {
    const bool marked = Take('T') || Take('t');
    valid_ &= marked || Digits() == 0;
    if (!marked) Gap();
    if (!marked && Digits() == 0) return {};
    const bool compact = marked && Digits() == 6;
    int hour = Number(1, 2);
    valid_ &= compact || Take(':');
    const int minute = Number(1, 2);
    int second = 0;
    Duration fraction{};
    if (compact || Take(':')) {
      second = Number(1, 2);
      if (Take('.') || Take(',')) fraction = Fraction();
    }
    Spaces();
    if (const bool afternoon = Take("pm"); afternoon || Take("am")) {
      valid_ &= hour >= 1 && hour <= 12;
      hour = hour % 12 + (afternoon ? 12 : 0);
    }
    valid_ &= hour < 24 && minute < 60 && second <= 60;
    return chrono::seconds((hour * 60 + minute) * 60 + second) + fraction;
  }

  Duration Fraction() {
    const std::size_t digits = Digits();
    std::int64_t nanos = Number(1, 9);
    for (std::size_t place = digits; place < 9; ++place) nanos *= 10;
    rest_.remove_prefix(Digits());
    return Duration(nanos);
  }

  chrono::minutes Zone() {
    Spaces();
    if (Take('Z') || Take('z') || Take("utc") || Take("gmt")) return {};
    const int sign = Take('+') ? 1 : Take('-') ? -1 : 0;
    if (sign == 0) return {};
    const int hours = Number(2, 2);
    const int minutes = Take(':') || Digits() > 0 ? Number(2, 2) : 0;
    valid_ &= hours < 24 && minutes < 60;
    return chrono::minutes(sign * (hours * 60 + minutes));
  }

  std::size_t Digits() const { return std::ranges::find_if_not(rest_, IsDigit) - rest_.begin(); }
  static bool IsDigit(char c) { return c >= '0' && c <= '9'; }

  int Number(std::size_t least, std::size_t most) {
    int number = 0;
    std::size_t count = 0;
    for (; count < most && count < rest_.size() && IsDigit(rest_[count]); ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    valid_ &= count >= least;
    rest_.remove_prefix(count);
    return number;
  }

  // Takes one of the names, or three or more of its first letters, and returns its place from 1.
  int Name(std::span<const std::string_view> names) {
    const std::size_t size = std::ranges::find_if_not(rest_, absl::ascii_isalpha) - rest_.begin();
    for (std::size_t i = 0; size >= 3 && i < names.size(); ++i) {
      if (size <= names[i].size() && Take(names[i].substr(0, size))) return static_cast<int>(i) + 1;
    }
    return 0;
  }

  char Mark() {
    for (const char mark : {'-', '/', '.', ' '}) {
      if (Take(mark)) return mark;
    }
    valid_ = false;
    return '\0';
  }

  void Gap() {
    Take(',');
    Spaces();
  }
  void Spaces() {
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // In any letter case.
  bool Take(std::string_view word) {
    if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, absl::ascii_tolower))
      return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view rest_;
  DateOrder order_;
  bool valid_ = true, ambiguous_ = false;
};

}  // namespace

absl::StatusOr<Time> TimeFromUnix(std::int64_t seconds, std::int64_t nanoseconds) {
  const chrono::sys_seconds whole{chrono::seconds(seconds)};
  if (whole < kFirst) return BadInput("{}", kTooEarly);
  if (whole >= kPastLast) return BadInput("{}", kTooLate);
  return whole + Duration(nanoseconds);
}

bool IsBeyondRange(const absl::Status& status) {
  return status.message() == kTooEarly || status.message() == kTooLate;
}

absl::StatusOr<Time> TimeFromCount(std::int64_t count) {
  const auto within = [&](std::int64_t bound) { return -bound < count && count < bound; };
  if (within(100'000)) return TimeFromUnix(count * 86'400);
  std::int64_t per_second = 1;
  while (per_second < 1'000'000'000 && !within(100'000'000'000 * per_second)) per_second *= 1'000;
  return TimeFromUnix(count / per_second, count % per_second * (1'000'000'000 / per_second));
}

absl::StatusOr<Time> ParseTime(std::string_view text, DateOrder order) {
  return TimeScanner(text, order).Scan();
}

std::optional<Duration> ParseDuration(std::string_view text) {
  absl::Duration duration;
  if (text.ends_with('d') || text.ends_with('w')) {
    double count = 0;
    if (!absl::SimpleAtod({text.data(), text.size() - 1}, &count)) return std::nullopt;
    duration = absl::Hours(24) * count * (text.back() == 'w' ? 7 : 1);
  } else if (!absl::ParseDuration({text.data(), text.size()}, &duration)) {
    return std::nullopt;
  }
  if (duration < absl::ZeroDuration() || duration > absl::Hours(24) * kMaxDays) return std::nullopt;
  return absl::ToChronoNanoseconds(duration);
}

std::string FormatTime(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

}  // namespace kith
