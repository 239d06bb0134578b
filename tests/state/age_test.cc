#include "state/age.h"

#include <gtest/gtest.h>

namespace kith {
namespace {

constexpr Time kToday = std::chrono::sys_days(std::chrono::year(2026) / 6 / 15);

std::optional<int> AgeOf(std::string_view name, std::string_view value) {
  StatedAge age;
  age.Add(name, value, kToday);
  return age.unreadable ? -1 : age.At(kToday);
}

void Expect(std::string_view name, std::optional<int> age,
            std::initializer_list<std::string_view> values) {
  for (const std::string_view value : values)
    EXPECT_EQ(AgeOf(name, value), age) << name << " " << value;
}

TEST(Age, KnowsTheUsualNames) {
  for (const char* name : {"age", "AGE", "Age (years)", "age:int", "age_in_years", "userAge",
                           "person.age", "Âge", "age_range"}) {
    EXPECT_EQ(AgeOf(name, "15"), 15) << name;
  }
  for (const char* name : {"dateOfBirth", "birth_year", "Year of Birth", "D.O.B.", "born",
                           "birthDate:date", "user_dob"}) {
    EXPECT_EQ(AgeOf(name, "2010"), 15) << name;
  }
  for (const char* name :
       {"page", "average", "account_age", "birth_place", "birth_month", "language"}) {
    EXPECT_FALSE(TellsAge(name)) << name;
  }
  EXPECT_EQ(AgeOf("Age (months)", "200"), 16);
  EXPECT_EQ(AgeOf("birth_day", "21"), std::nullopt);
}

TEST(Age, ReadsYears) {
  Expect("age", 17,
         {"17", "17.9", "17,5", "17 years", "17y", "1.7E+01", "17-24", "24-17", "210 months",
          "16/06/2008", "2008"});
  Expect("age", 18,
         {"18", "18.0", "18+", "18 to 24", "over 18", "18 and over", "[18, 25)", "Adult"});
  Expect("age", 0, {"<18", "under 18", "UNDER 21", "20 weeks"});
  Expect("age", std::nullopt, {"", "n/a", "None", "unknown", "-", "?"});
}

TEST(Age, TakesTheYoungerReadingOfABirthDate) {
  Expect("birth_date", 17,
         {"2008-06-16",
          "2008",
          "2008.0",
          "2008-06",
          "06/2008",
          "June 2008",
          "Jun-2008",

          "16.06.2008",
          "01/07/2008",
          "16 June 2008",
          "June 16th, 2008",
          "16 juin 2008",
          "20080616",
          "16062008",
          "16/06/08",
          "16-Jun-08",
          "39615",
          "14046",
          "1213574400",
          "1213574400000",
          "1213574400000000",
          "1.2135744E+12",
          "2008-06-16T00:00:00Z",
          "08"});
  Expect("birth_date", 18, {"2008-06-15", "2007", "2008-02", "March 2008", "01/02/2008"});
  Expect("birth_date", 34, {"5/20/92", "33744", "8175", "706320000000"});
  Expect("birth_date", 58, {"-607", "-52444800000"});
  Expect("birth_year", 75, {"1950"});
  Expect("birth_date", std::nullopt, {"0000-00-00", "0", "1970-01-01", "1900-01-01"});
}

TEST(Age, WithholdsForWhatItCannotRead) {
  Expect("age", -1, {"Dg==", "fifteen", "999", "U18", "0x20", "21 March", "inf"});
  Expect("birth_date", -1, {"yesterday", "03-21", "Lyon"});
  Expect("birth_year", -1, {"1012", "20122", "201"});
  EXPECT_LT(AgeOf("birth_date", "2102"), 0);
  EXPECT_LT(AgeOf("birth_date", "2102-05-01"), 0);
}

}  // namespace
}  // namespace kith
