#include "base/time.h"

#include <array>
#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>

namespace kith {
namespace {

namespace chrono = std::chrono;

constexpr chrono::sys_seconds kFirst = chrono::floor<chrono::seconds>(kEarliestTime);
constexpr chrono::sys_seconds kPastLast = chrono::sys_days(chrono::year(2201) / 1 / 1);
constexpr int kMaxDays = 36'500;

// The number in text[at, at + length), or -1.
int Digits(std::string_view text, std::size_t at, std::size_t length) {
  int number = 0;
  for (const char digit : text.substr(at, length)) {
    if (digit < '0' || digit > '9') return -1;
    number = number * 10 + (digit - '0');
  }
  return number;
}

// Nearly every event says 2026-03-01T12:00:00Z, maybe with a fraction. Abseil takes longer over
// that than Kith takes over the rest of the event.
std::optional<absl::Time> ParsePlainUtc(std::string_view text) {
  const bool fraction = text.size() >= 22 && text.size() <= 30 && text[19] == '.';
  if ((text.size() != 20 && !fraction) || text[4] != '-' || text[7] != '-' || text[10] != 'T' ||
      text[13] != ':' || text[16] != ':' || text.back() != 'Z') {
    return std::nullopt;
  }
  const std::array parts = {Digits(text, 0, 4),
                            Digits(text, 5, 2),
                            Digits(text, 8, 2),
                            Digits(text, 11, 2),
                            Digits(text, 14, 2),
                            Digits(text, 17, 2),
                            fraction ? Digits(text, 20, text.size() - 21) : 0};
  auto [year, month, day, hour, minute, second, nanos] = parts;
  const auto date = chrono::year(year) / month / day;
  if ((year | month | day | hour | minute | second | nanos) < 0 || !date.ok() || hour > 23 ||
      minute > 59 || second > 59) {
    return std::nullopt;
  }
  for (std::size_t size = text.size(); fraction && size < 30; ++size) nanos *= 10;
  const auto whole = chrono::sys_days(date) + chrono::seconds((hour * 60 + minute) * 60 + second);
  return absl::FromUnixSeconds(whole.time_since_epoch().count()) + absl::Nanoseconds(nanos);
}

// Reads a date in the given form, followed by any usual time of day and zone.
std::optional<absl::Time> ParseWithDate(std::string_view date, const std::string& text) {
  constexpr std::array kClocks = {
      "",          "%ET%H:%M:%E*S", " %H:%M:%E*S",   "%ET%H:%M", " %H:%M", " %I:%M:%S %p",
      " %I:%M %p", ", %H:%M:%E*S",  ", %I:%M:%S %p", "%ET%H%M%S"};
  for (const char* zone : {"", " %Ez", " UTC", " GMT"}) {
    for (const char* clock : kClocks) {
      absl::Time time;
      if (absl::ParseTime(std::string(date) + clock + zone, text, &time, nullptr) &&
          time > absl::FromCivil(absl::CivilDay(1000), absl::UTCTimeZone())) {  // not 01/02/26
        return time;
      }
    }
  }
  return std::nullopt;
}

absl::StatusOr<absl::Time> ParseAnySpelling(const std::string& text, DateOrder order) {
  const std::size_t mark = text.find_first_not_of("0123456789");
  const char separator = mark == std::string::npos ? ' ' : text[mark];
  const auto numeric = [&](char first, char second, char third) {
    return ParseWithDate(fmt::format("%{1}{0}%{2}{0}%{3}", separator, first, second, third), text);
  };
  if (mark == 4) {
    if (const auto time = numeric('Y', 'm', 'd')) return *time;
  } else if (separator == '/' || separator == '-' || separator == '.') {
    const bool dotted = separator == '.' && order == DateOrder::kUnknown;  // always day first
    const auto day_first = order == DateOrder::kMonthFirst ? std::nullopt : numeric('d', 'm', 'Y');
    const auto month_first =
        order == DateOrder::kDayFirst || dotted ? std::nullopt : numeric('m', 'd', 'Y');
    if (day_first && month_first && day_first != month_first) {
      return BadInput("the day or the month may come first: give --date-order dmy or mdy");
    }
    if (day_first) return *day_first;
    if (month_first) return *month_first;
  }
  for (const char* date : {"%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y",
                           "%a, %b %d, %Y", "%E4Y%m%d"}) {
    if (const auto time = ParseWithDate(date, text)) return *time;
  }
  return BadInput(
      "not a time: write it like 2026-03-01T12:00:00Z, with all four digits of the year");
}

}  // namespace

absl::StatusOr<Time> TimeFromUnix(std::int64_t seconds, std::int64_t nanoseconds) {
  const chrono::sys_seconds whole{chrono::seconds(seconds)};
  if (whole < kFirst) return BadInput("the time is before the year 1900");
  if (whole >= kPastLast) return BadInput("the time is after the year 2200");
  return whole + Duration(nanoseconds);
}

absl::StatusOr<Time> ParseTime(std::string_view text, DateOrder order) {
  std::optional<absl::Time> time = ParsePlainUtc(text);
  if (!time) {
    KITH_ASSIGN_OR_RETURN(time, ParseAnySpelling(std::string(text), order));
  }
  const timespec parts = absl::ToTimespec(*time);
  return TimeFromUnix(parts.tv_sec, parts.tv_nsec);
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
