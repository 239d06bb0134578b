#include "base/text.h"

#include <absl/time/time.h>
#include <gmock/gmock.h>

#include "base/time.h"
#include "study/dice.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string Read(std::string_view text, DateOrder order = DateOrder::kUnknown) {
  const absl::StatusOr<Time> time = ParseTime(text, order);
  return time.ok() ? FormatTime(*time) : MessageOf(time.status());
}

TEST(Time, ReadsTheUsualSpellings) {
  for (const char* text :
       {"2026-03-21T14:05:00Z", "2026-03-21T15:05:00+01:00", "2026-03-21 14:05",
        "2026/3/21 14:05:00", "2026-03-21 14:05:00 UTC", "21.03.2026 14:05", "21/03/2026 14:05",
        "3/21/2026 2:05 PM", "21 Mar 2026 14:05", "March 21, 2026 14:05:00",
        "Sat, 21 Mar 2026 14:05:00 GMT", "20260321T140500Z"}) {
    EXPECT_EQ(Read(text), "2026-03-21T14:05:00Z") << text;
  }
  EXPECT_EQ(Read("2024-02-29T23:59:59.25Z"), "2024-02-29T23:59:59.25Z");
}

TEST(Time, ReadsBackWhatStrftimeWrites) {
  const std::array dates = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%d.%m.%Y",     "%e/%m/%Y",
                            "%m/%d/%Y", "%m-%d-%Y", "%d %b %Y",  "%d-%b-%Y",     "%e %B %Y",
                            "%b %d %Y", "%Y%m%d",   "%B %e, %Y", "%a, %d %b %Y", "%A, %b %d, %Y"};
  const std::array clocks = {"T%H:%M:%E*S", " %H:%M:%E9S", " %I:%M:%E*S %p", ", %H:%M:%E12S",
                             "T%H%M%E*S"};
  Dice dice(1);
  for (int i = 0; i < 20'000; ++i) {
    const absl::Time time = absl::FromUnixSeconds(86'400LL * dice.Between(-25'000, 80'000)) +
                            absl::Microseconds(1001LL * dice.Below(86'400'000));
    const std::string date = dice.Pick(dates);
    const int minutes = dice.Chance(0.5) ? 0 : 15 * dice.Between(-48, 56);
    const std::string zone = minutes == 0 ? dice.Pick(std::array{"", "Z", " UTC", "+00"})
                                          : dice.Pick(std::array{"%Ez", " %Ez", "%z", " %z"});
    const std::string format = fmt::format("{}{}{}", date, dice.Pick(clocks), zone);
    const std::string text = absl::FormatTime(format, time, absl::FixedTimeZone(60 * minutes));
    ASSERT_EQ(Read(text, date.starts_with("%m") ? DateOrder::kMonthFirst : DateOrder::kDayFirst),
              FormatTime(absl::ToChronoTime(time)))
        << text;
  }
}

TEST(Time, RefusesToGuess) {
  EXPECT_THAT(Read("01/02/2026"), HasSubstr("--date-order"));
  EXPECT_EQ(Read("01/02/2026", DateOrder::kDayFirst), "2026-02-01T00:00:00Z");
  EXPECT_EQ(Read("01/02/2026", DateOrder::kMonthFirst), "2026-01-02T00:00:00Z");
  for (const char* text : {"01/02/26", "2026-02-30T00:00:00Z", "2026-03-01T25:00:00Z", "soon", "",
                           "2026-03", "2026-03-01T", "13/13/2026", "2026-03-011", "2026-03-01 12",
                           "2026-03-01 13:00 PM", "2026-03-01 12:00 CET"}) {
    EXPECT_THAT(Read(text), HasSubstr("not a time")) << text;
  }
}

TEST(Time, ReadsSpans) {
  EXPECT_EQ(ParseDuration("1d"), 24h);
  EXPECT_EQ(ParseDuration("1h30m"), 90min);
  EXPECT_EQ(ParseDuration("0"), 0s);
  for (const char* text : {"5", "-1s", "d", "inf", "nand", "1e9d"}) {
    EXPECT_EQ(ParseDuration(text), std::nullopt) << text;
  }
}

TEST(Text, FoldsCaseAccentsAndSpaces) {
  EXPECT_EQ(Folded("  Rue  de l'E\u0301GLISE "), Folded("rue de l'\u00e9glise"));
  EXPECT_EQ(Keyword("Birth Date"), "birth_date");
  EXPECT_EQ(WithoutAccents("M\u00fcller, E\u0301mile"), "Muller, Emile");
}

}  // namespace
}  // namespace kith
