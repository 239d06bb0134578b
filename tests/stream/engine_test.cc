#include "stream/engine/engine.h"

#include <gmock/gmock.h>

#include "stream/files/replay.h"
#include "study/town.h"
#include "tests/support/driver.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Engine, WithOptInSaysNothingUntilConsent) {
  Driver driver({.opt_in = true});
  driver.Load(Friendships(kCouple));
  EXPECT_EQ(driver.Everything(), "");
  driver.Send({"{'consent_changed':{'id':'u','allowed':true}}"});
  EXPECT_THAT(driver.Everything(), testing::AllOf(HasSubstr(R"("u")"), Not(HasSubstr(R"("v")"))));
}

TEST(Engine, AHubIsTooLargeAndStillHasAPattern) {
  Driver driver({.max_ego = 6});
  driver.Load(Friendships(kCouple));
  EXPECT_THAT(driver.Value(Topic::kPartners, "u"), HasSubstr("too_large"));
  EXPECT_THAT(driver.Value(Topic::kPatterns, "u"), HasSubstr("strong_ego_neighbours"));
}

TEST(Engine, AFirstPatternIsNotAChange) {
  Driver driver({});
  driver.Load({});
  EXPECT_THAT(driver.Send({Pair("created", "h", "p"), Pair("created", "h", "q")}), IsEmpty());
  EXPECT_THAT(driver.Send({Pair("created", "h", "r")}),
              ElementsAre("h pattern_changed none>star graph"));
}

std::string Resident(std::string_view id, std::string_view surname, std::string_view address) {
  return fmt::format(
      "{{'profile_created':{{'id':'{}','attributes':{{'surname':'{}','address':'{}'}}}}}}", id,
      surname, address);
}

class Households : public testing::Test, public Driver {
 protected:
  Households() : Driver({.partners = false, .patterns = false}) {}

  void LoadAmongStrangers(std::vector<std::string> lines) {
    for (int i = 0; i < 300; ++i) {
      lines.push_back(
          Resident(fmt::format("n{}", i), fmt::format("Name{}", i), fmt::format("{} Far Way", i)));
    }
    Load(script()(lines));
  }
};

TEST_F(Households, UnknownMatchesNothing) {
  LoadAmongStrangers({Resident("p", "", ""), Resident("q", "", ""),
                      Resident("r", "Aa", "1 Test Road"), Resident("s", "AA", "1  test road")});
  EXPECT_NE(Household("p"), Household("q"));
  EXPECT_EQ(Household("r"), Household("s"));
}

TEST_F(Households, OneWeakLinkDoesNotChain) {
  LoadAmongStrangers({Resident("p", "Aa", "1 Test Road"), Resident("q", "Aa", "1 Test Road"),
                      Resident("r", "Aa", "9 Other Lane"), Resident("s", "Bb", "9 Other Lane")});
  EXPECT_EQ(Household("p"), Household("q"));
  EXPECT_NE(Household("p"), Household("s"));
}

TEST_F(Households, OnlyWhoeverMovesGetsAChange) {
  LoadAmongStrangers({Resident("p", "Aa", "1 Test Road"), Resident("q", "Aa", "1 Test Road")});
  const std::string home = Household("p");
  EXPECT_THAT(Send({Resident("a", "Aa", "1 Test Road")}),
              ElementsAre("a household_joined >" + home + " graph"));
  EXPECT_THAT(Value(Topic::kHouseholds, "p"), HasSubstr(R"("housemates":["a","q"])"));
  EXPECT_THAT(Send({Resident("a", "Zz", "2 New Road")}),
              ElementsAre(HasSubstr("a household_left " + home)));
  EXPECT_THAT(Send({Resident("p", "Yy", "3 New Road")}),
              ElementsAre(HasSubstr("p household_left " + home)));
  EXPECT_EQ(Household("q"), home);
}

TEST_F(Households, ErasingAHousemateIsSilent) {
  LoadAmongStrangers({Resident("p", "Aa", "1 Test Road"), Resident("q", "Aa", "1 Test Road")});
  const std::string home = Household("q");
  EXPECT_THAT(Send({"{'profile_deleted':{'id':'p'}}"}), IsEmpty());
  EXPECT_THAT(Everything(), Not(HasSubstr(R"("p")")));
  EXPECT_EQ(Household("q"), home);
}

TEST_F(Households, ADeclarationOutranksAndIsNeverQuoted) {
  LoadAmongStrangers({Resident("p", "Aa", "1 Test Road"), Resident("q", "Aa", "1 Test Road")});
  EXPECT_THAT(Send({"{'household_declared':{'id':'n1','household':'account-17'}}",
                    "{'household_declared':{'id':'p','household':'account-17'}}"}),
              ElementsAre(testing::MatchesRegex("p household_joined .* declared")));
  EXPECT_EQ(Household("p"), Household("n1"));
  EXPECT_NE(Household("p"), Household("q"));
  EXPECT_THAT(Everything(), Not(HasSubstr("account-17")));
}

TEST_F(Households, SomeoneWhoDeclaresNothingCanJoinThoseWhoDo) {
  LoadAmongStrangers({Resident("p", "Aa", "1 Test Road"), Resident("q", "Aa", "1 Test Road"),
                      "{'household_declared':{'id':'p','household':'x'}}"});
  const std::string home = Household("p");
  EXPECT_EQ(Household("q"), home);
  EXPECT_THAT(Send({"{'household_declared':{'id':'q','household':'y'}}"}),
              ElementsAre(testing::MatchesRegex("q household_left " + home + ".* declared")));
}

TEST_F(Households, TheLargerPartKeepsItsIdThroughAMergeAndASplit) {
  const auto at = [](std::string_view ids, std::string_view address) {
    std::vector<std::string> lines;
    for (const char& id : ids) lines.push_back(Resident({&id, 1}, "Aa", address));
    return lines;
  };
  std::vector<std::string> lines = at("xyz", "1 Test Road");
  std::ranges::copy(at("ab", "9 Other Lane"), std::back_inserter(lines));
  LoadAmongStrangers(lines);
  const std::string home = Household("x");
  const std::string other = Household("a");
  EXPECT_THAT(Send(at("ab", "1 Test Road")),
              ElementsAre("a household_joined " + other + ">" + home + " graph",
                          "b household_joined " + other + ">" + home + " graph"));
  EXPECT_THAT(Send(at("xy", "5 New Road")), ElementsAre(HasSubstr("x household_joined " + home),
                                                        HasSubstr("y household_joined " + home)));
  EXPECT_EQ(Household("a"), home);
  EXPECT_THAT(Value(Topic::kHouseholds, "x"), HasSubstr(R"("evidence":[{"feature":"address")"));
}

// Each profile's verdicts, with its household named by its first member.
std::map<std::string, std::string> Verdicts(const Engine& engine) {
  const Names& names = engine.state().names();
  std::map<std::string, std::string> verdicts;
  std::map<std::string, std::string> first_members;
  for (const ProfileId id : names.Sorted()) {
    const auto& partner = (*engine.partners())[id];
    verdicts[names[id]] = fmt::format(
        "{} {} {}", partner && partner->named() != kNobody ? names[partner->named()] : "-",
        first_members.try_emplace((*engine.households())[id]->household, names[id]).first->second,
        v1::PatternVerdict::Pattern_Name(*(*engine.patterns())[id]));
  }
  return verdicts;
}

TEST(Engine, DayByDayEndsWhereOneBatchDoes) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const EngineOptions options{.spectrum = false, .margin = 0};
    Replay daily(options, {.every = 24h}, kTownStart);
    EventLog log;
    SimulateTown({.people = 400, .days = 200, .seed = seed, .declaring = 0},
                 [&](const Event& event) {
                   daily.Apply(event);
                   log.Add(event);
                 });
    daily.Finish();
    Replay batch(options, {}, kTownStart);
    for (auto event = log.end(); event != log.begin();) batch.Apply(*--event);
    batch.Finish();
    EXPECT_GT(daily.changes().size(), 50);
    EXPECT_EQ(Verdicts(daily.engine()), Verdicts(batch.engine())) << "seed " << seed;
  }
}

}  // namespace
}  // namespace kith
