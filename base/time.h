// Times, and their spellings.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace kith {

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<Duration>;

inline constexpr Time kEarliestTime = std::chrono::sys_days(std::chrono::year(1900) / 1 / 1);

// How far ahead of the present an event's time may be, which allows for any time zone.
inline constexpr Duration kMaxClockLead = std::chrono::days(1);

// A spreadsheet shows a date with no format as a count of days, in which 1970 begins here.
inline constexpr int kSpreadsheetDaysTo1970 = 25'569;

inline Time WallClock() { return std::chrono::system_clock::now(); }
inline std::int64_t Nanos(Time time) { return time.time_since_epoch().count(); }
inline Time FromNanos(std::int64_t nanos) { return Time(Duration(nanos)); }
inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// How to read 01/02/2026.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

// Fails outside the years 1900 to 2200. No error of this file quotes its input.
absl::StatusOr<Time> TimeFromUnix(std::int64_t seconds, std::int64_t nanoseconds = 0);

// Whether an error of this file is about such a year.
bool IsBeyondRange(const absl::Status& status);

// A count since 1970 in days, seconds, milli-, micro- or nanoseconds. For any time from 1974 on,
// and any date, the size of the number tells which.
absl::StatusOr<Time> TimeFromCount(std::int64_t count);

// Reads ISO 8601, and the spellings that people and spreadsheets use. No zone means UTC.
absl::StatusOr<Time> ParseTime(std::string_view text, DateOrder order = DateOrder::kUnknown);

// Reads "90s", "1h30m", "1d" or "2w".
std::optional<Duration> ParseDuration(std::string_view text);

// RFC 3339, in UTC.
std::string FormatTime(Time time);

}  // namespace kith
