#include "stream/engine/engine.h"

#include <gmock/gmock.h>

#include "stream/codec/encoder.h"
#include "stream/files/replay.h"
#include "study/town.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

// u and v know six people who do not know each other.
constexpr std::string_view kCouple = "u:v,a,b,c,d,e,f v:a,b,c,d,e,f";

// Pipes events through an engine, and keeps what its topics would hold.
class Driver {
 public:
  explicit Driver(EngineOptions options) : engine_((options.spectrum = false, options), clock_) {
    engine_.Resume({}, clock_);
  }

  // History: it has no change records.
  void Load(const EventLog& events, const EventLog& more = {}) {
    ApplyAll(engine_, events);
    ApplyAll(engine_, more);
    engine_.Step(clock_);
    engine_.Adopt(ComputeFit(engine_.TakeSnapshot()).households);
    Publish(false);
  }
  // These return the changes, each as "id kind before>after cause".
  std::vector<std::string> Send(const std::vector<std::string>& lines) {
    ApplyAll(engine_, script_(lines));
    engine_.Step(clock_);
    return Publish(true);
  }
  std::vector<std::string> Wait(Duration duration) {
    clock_ += duration;
    return Send({});
  }

  // The key's value as JSON, or "" if it has none.
  std::string Value(Topic topic, const std::string& key) { return live_[{topic, key}]; }
  std::string Everything() const {
    std::string all;
    for (const auto& entry : live_) all += entry.second;
    return all;
  }
  std::string Household(const std::string& id) const {
    return (*engine_.households())[engine_.state().names().Find(id)]->household;
  }
  Script& script() { return script_; }

 private:
  std::vector<std::string> Publish(bool announce) {
    std::vector<std::string> changes;
    for (const auto& [topic, key, value] :
         engine_.Publish({.clock = clock_, .announce = announce})) {
      if (topic != Topic::kChanges) {
        live_[{topic, key}] = value ? ToJson(*value) : "";
        continue;
      }
      const auto& change = static_cast<const v1::Change&>(*value);
      changes.push_back(fmt::format("{} {} {}>{} {}", key, v1::Change::Kind_Name(change.kind()),
                                    change.before(), change.after(),
                                    v1::Change::Cause_Name(change.cause())));
    }
    return changes;
  }

  Time clock_ = Time(1'800'000'000s);
  Engine engine_;
  Script script_;
  std::map<std::pair<Topic, std::string>, std::string> live_;
};

std::string Pair(std::string_view kind, std::string_view a, std::string_view b) {
  return fmt::format("{{'friendship_{}':{{'a':'{}','b':'{}'}}}}", kind, a, b);
}

class Partners : public testing::Test, public Driver {
 protected:
  Partners() : Driver({.households = false, .patterns = false, .publish_ties = true, .hold = 30s}) {
    Load(Friendships(kCouple));
  }
  std::string Of(const std::string& id) { return Value(Topic::kPartners, id); }
};

TEST_F(Partners, NamesAClearLeadAndNobodyOtherwise) {
  EXPECT_THAT(Of("u"), HasSubstr(R"("candidate":"v")"));
  EXPECT_THAT(Of("a"), HasSubstr(R"("candidate":"","probability":0,"verdict":"unsure")"));
}

TEST_F(Partners, GivesItsReasons) {
  EXPECT_THAT(Of("u"), testing::ContainsRegex(
                           R"("runner_up":"a","lead":0.9[0-9]*,"groups_bridged":.1,1,1,1,1,1.)"));
  Send({"{'consent_changed':{'id':'a','allowed':false}}"});
  EXPECT_THAT(Of("u"), testing::AllOf(HasSubstr(R"("candidate":"v")"),
                                      HasSubstr(R"("runner_up":"","groups)")));
}

TEST_F(Partners, NeedsTheCandidatesOwnRankingToAgree) {
  std::vector<std::string> rival = {Pair("created", "v", "w")};
  for (int i = 0; i < 20; ++i) {
    for (const char* one : {"v", "w"}) rival.push_back(Pair("created", one, std::to_string(i)));
  }
  Driver fresh({.households = false});
  fresh.Load(Friendships(kCouple), script()(rival));
  EXPECT_THAT(fresh.Value(Topic::kPartners, "v"), HasSubstr(R"("candidate":"w")"));
  EXPECT_THAT(fresh.Value(Topic::kPartners, "u"), HasSubstr("unsure"));
}

TEST(Engine, ReportsADeclaredCoupleAtRiskOnce) {
  Driver driver({.households = false, .patterns = false, .publish_at_risk = true});
  const auto on = [](int day) {
    return fmt::format("{{'time':'{}','profile_created':{{'id':'clock'}}}}",
                       FormatTime(Time(24h * day)));
  };
  driver.Load(
      Friendships(kCouple),
      driver.script()(
          {on(1), "{'relationship_declared':{'id':'u','status':'married','partner':'v'}}"}));
  driver.Send({on(31), Pair("removed", "u", "v")});
  EXPECT_THAT(driver.Send({on(44)}), IsEmpty());
  EXPECT_THAT(driver.Send({on(45)}), ElementsAre("u relationship_at_risk v>v graph"));
  EXPECT_THAT(driver.Send({on(200), Pair("removed", "u", "a")}), IsEmpty());
}

TEST_F(Partners, ALossByRemovalWaitsAndIsThenAnnouncedOnce) {
  EXPECT_THAT(Send({Pair("removed", "u", "v")}), IsEmpty());
  EXPECT_THAT(Wait(29s), IsEmpty());
  EXPECT_THAT(Of("u"), HasSubstr(R"("candidate":"v")"));
  EXPECT_THAT(Wait(1s), UnorderedElementsAre("u partner_lost v> graph", "v partner_lost u> graph"));
  EXPECT_THAT(Wait(60s), IsEmpty());
  EXPECT_THAT(Send({Pair("created", "u", "v")}),
              UnorderedElementsAre("u partner_found >v graph", "v partner_found >u graph"));
}

TEST_F(Partners, AnErasureDuringTheHoldIsNoBreakUp) {
  Send({Pair("removed", "u", "v")});
  EXPECT_THAT(Send({"{'profile_deleted':{'id':'v'}}"}), IsEmpty());
  EXPECT_THAT(Everything(), Not(HasSubstr(R"("v")")));
  EXPECT_THAT(Wait(60s), IsEmpty());
}

TEST_F(Partners, OptingOutIsSilentAndPromotesNobody) {
  EXPECT_THAT(Send({"{'consent_changed':{'id':'v','allowed':false}}"}), IsEmpty());
  EXPECT_EQ(Of("v"), "");
  EXPECT_THAT(Of("u"), HasSubstr(R"("candidate":"","probability":0,"verdict":"unsure")"));
  EXPECT_EQ(Value(Topic::kTies, R"(["u","v"])"), R"({"ego":"u","friend":"v","embeddedness":6})");
  EXPECT_EQ(Value(Topic::kTies, R"(["u","a"])"),
            R"({"ego":"u","friend":"a","embeddedness":1,"dispersion":0})");
}

TEST_F(Partners, AMinorIsWithheldUntilTheirBirthday) {
  EXPECT_THAT(Send({"{'time':'2026-01-01T00:00:00Z','profile_created':{'id':'v','attributes':{'"
                    "Birth Date':'2008-01-03'}}}"}),
              IsEmpty());
  EXPECT_EQ(Of("v"), "");
  EXPECT_THAT(Of("u"), Not(HasSubstr(R"("v")")));
  Send({"{'time':'2026-01-03T00:00:00Z','profile_created':{'id':'other'}}"});
  EXPECT_THAT(Of("u"), HasSubstr(R"("candidate":"v")"));
}

TEST_F(Partners, ADeclarationOutranksAndBindsOnlyItsAuthor) {
  EXPECT_THAT(Send({"{'relationship_declared':{'id':'u','status':'married','partner':'z'}}"}),
              Contains("u relationship_declared v>z declared"));
  EXPECT_EQ(Of("z"), "");
  EXPECT_THAT(Send({"{'profile_deleted':{'id':'z'}}"}), IsEmpty());
  EXPECT_THAT(Everything(), Not(HasSubstr(R"("z")")));
}

TEST_F(Partners, SingleStopsPredictionsBothWays) {
  EXPECT_THAT(
      Send({"{'relationship_declared':{'id':'u','status':'single'}}"}),
      UnorderedElementsAre("u relationship_declared v> declared", "v partner_lost u> declared"));
}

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
    SimulateTown({.people = 400, .days = 200, .seed = seed}, [&](const Event& event) {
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
