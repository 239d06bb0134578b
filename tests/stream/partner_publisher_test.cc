#include <gmock/gmock.h>

#include "tests/support/driver.h"
#include "tests/support/models.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

std::string Declared(std::string_view id, std::string_view status, std::string_view partner = "") {
  return fmt::format("{{'relationship_declared':{{'id':'{}','status':'{}','partner':'{}'}}}}", id,
                     status, partner);
}

std::string Consent(std::string_view id, bool allowed) {
  return fmt::format("{{'consent_changed':{{'id':'{}','allowed':{}}}}}", id, allowed);
}

// Gives the two some common friends who know nobody else.
std::vector<std::string> InCommon(const std::string& a, const std::string& b, int from, int to) {
  std::vector<std::string> events = {Pair("created", a, b)};
  for (int i = from; i < to; ++i) {
    for (const std::string& end : {a, b})
      events.push_back(Pair("created", end, b + std::to_string(i)));
  }
  return events;
}

class Couple : public testing::Test, public Driver {
 protected:
  explicit Couple(std::shared_ptr<const PartnerModel> model)
      : Driver({.households = false,
                .patterns = false,
                .publish_ties = true,
                .models = {std::move(model)},
                .hold = 30s}) {
    Load(Friendships(kCouple));
  }
  std::string Of(const std::string& id) { return Value(Topic::kPartners, id); }
  PartnerVerdict VerdictOf(const std::string& id) const {
    return (*engine().partners())[engine().state().names().Find(id)].value();
  }
};

struct Closest : Couple {
  Closest() : Couple(nullptr) {}
};

struct Partners : Couple {
  Partners() : Couple(ModelThatTrustsShares()) {}
};

TEST_F(Closest, NamesAClearLeadWithNoProbability) {
  EXPECT_THAT(Of("u"), HasSubstr(R"("candidate":"v","verdict":"closest")"));
  EXPECT_THAT(Of("u"), HasSubstr(PartnerModel::Default()->name()));
  EXPECT_THAT(Of("a"), HasSubstr(R"("candidate":"","verdict":"unsure")"));
  EXPECT_THAT(Everything(), Not(HasSubstr("probability")));
}

TEST_F(Closest, ALossWaitsForAnErasureAsAPartnersDoes) {
  EXPECT_THAT(Send({Pair("removed", "u", "v")}), IsEmpty());
  EXPECT_THAT(Wait(30s),
              UnorderedElementsAre("u closest_changed v> graph", "v closest_changed u> graph"));
  EXPECT_THAT(Send({Pair("created", "u", "v")}),
              UnorderedElementsAre("u closest_changed >v graph", "v closest_changed >u graph"));
}

TEST_F(Closest, StaysUntilARivalIsWellAhead) {
  EXPECT_THAT(Send(InCommon("u", "w", 0, 6)), IsEmpty());
  EXPECT_THAT(Send(InCommon("u", "w", 6, 7)), Contains("u closest_changed v> graph"));
  EXPECT_THAT(Send({Pair("removed", "w", "w6")}), IsEmpty());
  EXPECT_THAT(Send(InCommon("u", "w", 6, 10)), Contains("u closest_changed >w graph"));
}

TEST_F(Closest, GivesWayToADeclarationInTwoChanges) {
  EXPECT_THAT(Send({Declared("u", "married", "v")}),
              ElementsAre("u closest_changed v> declared", "u relationship_declared >v declared"));
}

TEST_F(Closest, ANewModelsEffectsAreItsOwnAndGoWithIt) {
  const std::string before = Everything();
  EXPECT_THAT(Adopt(ModelThatTrustsShares()),
              ElementsAre("u closest_changed v> model", "u partner_found >v model",
                          "v closest_changed u> model", "v partner_found >u model"));
  // The margin would have kept a partner at 0.7.
  EXPECT_THAT(Adopt(ModelThatTrustsShares(0.7)),
              ElementsAre("u partner_lost v> model", "u closest_changed >v model",
                          "v partner_lost u> model", "v closest_changed >u model"));
  EXPECT_THAT(Adopt(nullptr), IsEmpty());
  EXPECT_EQ(Everything(), before);
}

TEST_F(Partners, GivesItsReasons) {
  EXPECT_THAT(Of("u"), testing::ContainsRegex(
                           R"("runner_up":"a","lead":0.9[0-9]*,"groups_bridged":.1,1,1,1,1,1.)"));
  Send({Consent("a", false)});
  EXPECT_THAT(Of("u"), AllOf(HasSubstr(R"("candidate":"v")"), HasSubstr(R"("runner_up":"b")")));
}

TEST_F(Partners, NeedsTheCandidatesOwnRankingToAgree) {
  Driver fresh({.households = false, .models = {ModelThatTrustsShares()}});
  fresh.Load(Friendships(kCouple), script()(InCommon("v", "w", 0, 20)));
  EXPECT_THAT(fresh.Value(Topic::kPartners, "v"), HasSubstr(R"("candidate":"w")"));
  EXPECT_THAT(fresh.Value(Topic::kPartners, "u"), HasSubstr("unsure"));
}

TEST_F(Partners, TheMarginKeepsNobodyBelowOneHalf) {
  bool kept = false;
  for (int common = 1; common < 10; ++common) {
    Send(InCommon("u", "w", common - 1, common));
    if (VerdictOf("u").partner() == kNobody) break;
    EXPECT_GE(VerdictOf("u").probability, 0.5);
    kept |= VerdictOf("u").probability < 0.9;
  }
  EXPECT_TRUE(kept);
  EXPECT_EQ(VerdictOf("u").partner(), kNobody);
}

TEST(Engine, ReportsADeclaredCoupleAtRiskOnce) {
  Driver driver({.households = false, .patterns = false, .publish_at_risk = true});
  const auto on = [](int day) {
    return fmt::format("{{'time':'{}','profile_created':{{'id':'clock'}}}}",
                       FormatTime(Time(24h * day)));
  };
  driver.Load(Friendships(kCouple), driver.script()({on(1), Declared("u", "married", "v")}));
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

TEST_F(Partners, OptingOutAndBackInIsSilent) {
  const std::string before = Everything();
  EXPECT_THAT(Send({Consent("v", false)}), IsEmpty());
  EXPECT_THAT(Everything(), Not(HasSubstr(R"("v")")));
  EXPECT_EQ(Value(Topic::kTies, R"(["u","a"])"),
            R"({"ego":"u","friend":"a","embeddedness":1,"dispersion":0})");
  EXPECT_THAT(Send({Consent("v", true)}), IsEmpty());
  EXPECT_EQ(Everything(), before);
  Send({Pair("removed", "u", "v")});
  Wait(30s);
  EXPECT_THAT(Send({Pair("created", "u", "v")}), Contains("u partner_found >v graph"));
}

TEST_F(Partners, TheNextFriendIsShownInPlaceOfAWithheldOneAndNeverPromoted) {
  Send(InCommon("u", "w", 0, 20));
  Send({Consent("w", false)});
  Wait(30s);
  const PartnerVerdict verdict = VerdictOf("u");
  EXPECT_EQ(verdict.verdict, PartnerVerdict::Kind::unsure);
  EXPECT_EQ(verdict.candidate, engine().state().names().Find("v"));
  EXPECT_GT(verdict.probability, 0);

  double total = 0;
  const ProfileId u = engine().state().names().Find("u");
  for (const RankedFriend& ranked : engine().partners()->rankings().Closest(u, 100)) {
    EXPECT_NE(engine().state().names()[ranked.id], "w");
    total += ranked.share;
  }
  EXPECT_NEAR(total, 1, 1e-6);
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

TEST_F(Partners, NobodyIsPredictedForSomeoneWhoHasDeclaredAnother) {
  EXPECT_THAT(
      Send({Declared("u", "married", "z")}),
      UnorderedElementsAre("u relationship_declared v>z declared", "v partner_lost u> declared"));
  EXPECT_EQ(Of("z"), "");
  EXPECT_THAT(Send({"{'profile_deleted':{'id':'z'}}"}), IsEmpty());
  EXPECT_THAT(Everything(), Not(HasSubstr(R"("z")")));
  EXPECT_EQ(VerdictOf("u").named(), kNobody);
  EXPECT_THAT(Send({Declared("u", "unknown")}), Contains("v partner_found >u declared"));
}

TEST_F(Partners, SingleStopsPredictionsBothWays) {
  EXPECT_THAT(
      Send({Declared("u", "single")}),
      UnorderedElementsAre("u relationship_declared v> declared", "v partner_lost u> declared"));
}

TEST_F(Partners, ACorrectionPartsThemUntilItIsWithdrawn) {
  EXPECT_THAT(Send({"{'pair_corrected':{'a':'u','b':'v','not_housemates':true}}"}), IsEmpty());
  EXPECT_THAT(Send({"{'pair_corrected':{'a':'v','b':'u','not_partners':true}}"}),
              UnorderedElementsAre("u partner_lost v> declared", "v partner_lost u> declared"));
  EXPECT_THAT(Send({"{'pair_corrected':{'a':'u','b':'v'}}"}),
              UnorderedElementsAre("u partner_found >v declared", "v partner_found >u declared"));
}

TEST_F(Partners, EachNewDeclarationScoresWhatWasSaidBeforeIt) {
  Send({Declared("u", "engaged", "v")});
  Send({Declared("u", "married", "v")});
  Send({Declared("v", "married", "a")});
  Send({Declared("b", "single")});
  const v1::Scorecard& scorecard = engine().partners()->scorecard();
  EXPECT_THAT((std::array{scorecard.partners_declared(), scorecard.ranked_first(),
                          scorecard.verdicts_tested(), scorecard.verdicts_right()}),
              ElementsAre(2, 1, 2, 1));
  EXPECT_EQ(scorecard.bands(9).declarations(), 2);
  EXPECT_EQ(scorecard.bands(9).right(), 1);
}

}  // namespace
}  // namespace kith
