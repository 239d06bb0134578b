#include <numeric>
#include <queue>

#include <gmock/gmock.h>

#include "infer/learning/scoring.h"
#include "infer/partner/at_risk.h"
#include "infer/partner/distances.h"
#include "infer/partner/measures.h"
#include "infer/partner/rankings.h"
#include "study/dice.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using enum Measure;
using std::chrono::days;
using testing::ElementsAre;
using testing::HasSubstr;

double Of(const State& state, const char* ego, const char* other, Measure measure) {
  const ProfileId id = state.names().Find(ego);
  return TieMeasures(state, id)[measure][state.graph().lists().Find(id, state.names().Find(other))];
}

TEST(Measures, GiveThePublishedValues) {
  const State bk = StateOf(kBk);
  const State karate = StateOf(kKarate);
  const auto expect = [](const State& state, const char* u, const char* v,
                         const std::vector<double>& values) {
    const std::array measures = {kJaccard,    kNormalised, kParametric,
                                 kRecursive1, kRecursive2, kRecursive3};
    for (std::size_t i = 0; i < measures.size(); ++i) {
      EXPECT_NEAR(Of(state, u, v, measures[i]), values[i], 1e-6) << u << v << NameOf(measures[i]);
    }
  };
  expect(bk, "u", "h", {0.333333, 1, 0.258830, 3, 4.28, 46.157817});
  expect(bk, "u", "b", {0.416667, 0.2, 0.1, 1.4, 1.784, 10.843942});
  expect(bk, "u", "g", {0, 0, 0, 0, 0, 0});
  expect(karate, "0", "1", {0.388889, 2.142857, 0.434745, 5.285714, 9.674286, 2308.306797});
  expect(karate, "0", "4", {0.117647, 0, 0, 1, 1, 1});
  expect(karate, "33", "32", {0.526316, 4.3, 0.661187, 9.6, 17.388889, 47089.727468});
  EXPECT_EQ(Of(karate, "33", "32", kRecursive7), 1);

  const auto first = [](const State& state, const char* name, Measure measure) {
    const ProfileId ego = state.names().Find(name);
    return state.names()
        [state.graph().lists()[ego][FirstBy(state, ego, TieMeasures(state, ego)[measure])].id];
  };
  EXPECT_EQ(first(bk, "u", kRecursive3), "h");
  EXPECT_EQ(first(karate, "0", kRecursive3), "1");
  EXPECT_EQ(first(karate, "0", kRecursive2), "17");
}

TEST(Measures, OtherDistancesGiveThePublishedValues) {
  const State bk = StateOf(kBk);
  const State five = StateOf("u:v,a,b,c,d v:a a:b b:c c:d d:v");
  const State six = StateOf("u:v,a,b,c,d,e v:a a:b b:c c:d d:e e:v");
  const auto row = [&](Measure measure) {
    return std::array{Of(bk, "u", "b", measure), Of(bk, "u", "c", measure),
                      Of(bk, "u", "h", measure), Of(five, "u", "v", measure),
                      Of(six, "u", "v", measure)};
  };
  EXPECT_THAT(row(kTwoHops), ElementsAre(5, 5, 4, 1, 1));
  EXPECT_THAT(row(kDispersion), ElementsAre(1, 1, 4, 1, 1));
  EXPECT_THAT(row(kFourHops), ElementsAre(0, 0, 4, 0, 1));
  EXPECT_THAT(row(kComponents), ElementsAre(0, 0, 4, 0, 0));
  EXPECT_THAT(row(kDisjointPaths), ElementsAre(7, 7, 4, 1, 1));
  EXPECT_THAT(row(kLouvain), ElementsAre(0, 4, 4, testing::_, testing::_));
  const ProfileId u = bk.names().Find("u");
  EXPECT_THAT(GroupsBridged(bk.graph().circle(u), bk.graph().lists().Find(u, bk.names().Find("h"))),
              ElementsAre(2, 2));
}

constexpr int kFar = 1000;

// From s to t without two nodes and, if asked, without the tie s-t itself.
int Hops(const BitMatrix& rows, Slot s, Slot t, Slot without, Slot also_without = kNoSlot,
         bool direct = true) {
  std::vector<int> hops(rows.size(), kFar);
  hops[s] = 0;
  for (std::queue<Slot> queue({s}); !queue.empty(); queue.pop()) {
    rows.ForEachTied(queue.front(), [&](Slot next) {
      if (next == without || next == also_without || hops[next] != kFar ||
          (!direct && queue.front() == s && next == t)) {
        return;
      }
      hops[next] = hops[queue.front()] + 1;
      queue.push(next);
    });
  }
  return hops[t];
}

// By Menger's theorem: no one node, or the tie itself, separates them.
bool HaveTwoPaths(const BitMatrix& rows, Slot s, Slot t, Slot without) {
  bool two = Hops(rows, s, t, without, kNoSlot, false) != kFar;
  for (Slot cut = 0; cut < rows.size(); ++cut) {
    two &= cut == s || cut == t || Hops(rows, s, t, without, cut) != kFar;
  }
  return two;
}

TEST(Measures, OtherDistancesEqualTheirDefinitions) {
  for (int seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const int size = seed < 55 ? 14 : 80;
    std::string lists;
    for (int i = 0; i < size; ++i) lists += fmt::format("u:{} ", i);
    for (int i = size * dice.Between(10, 25) / 10; i > 0; --i) {
      lists += fmt::format("{}:{} ", dice.Below(size), dice.Below(size));
    }
    const State state = StateOf(lists);
    const BitMatrix& rows = state.graph().circle(0).rows();
    TieMeasures measures(state, 0);
    for (Slot v = 0; v < rows.size(); ++v) {
      std::array<double, 4> expected{};
      rows.ForEachTied(v, [&](Slot s) {
        rows.ForEachTied(v, [&](Slot t) {
          if (s >= t) return;
          const int hops = Hops(rows, s, t, v);
          const std::array apart = {hops >= 2, hops >= 4, hops == kFar,
                                    !HaveTwoPaths(rows, s, t, v)};
          for (std::size_t i = 0; i < apart.size(); ++i) expected[i] += apart[i] ? 1 : 0;
        });
      });
      ASSERT_THAT(expected, ElementsAre(measures[kTwoHops][v], measures[kFourHops][v],
                                        measures[kComponents][v], measures[kDisjointPaths][v]))
          << "seed " << seed;
    }
  }
}

TEST(Interactions, CountOverEachWindowInAnyOrder) {
  const Time end{days(20'000)};
  Dice dice(1);
  std::vector<int> ages = {0, 30, 59, 90, 200};
  for (int round = 0; round < 20; ++round) {
    dice.Shuffle(ages);
    State state = StateOf("u:v");
    for (const int age : ages) {
      state.Apply({.kind = Event::Kind::kInteraction,
                   .timed = true,
                   .stamp = {end - days(age), 1},
                   .id = "u",
                   .other = "v",
                   .label = "Photo"});
      if (dice.Chance(0.5)) Step(state);
    }
    Step(state);
    const auto counts = [&] {
      return std::array{Of(state, "v", "u", kInteractions30), Of(state, "v", "u", kInteractions60),
                        Of(state, "v", "u", kInteractions90)};
    };
    ASSERT_THAT(counts(), ElementsAre(1, 3, 3));
    EXPECT_THAT(state.facts().interactions().Between(0, 1).sent[2], ElementsAre(0, 3, 0, 0));
    EXPECT_EQ(state.facts().interactions().Between(0, 1).Received(2), 0);

    state.Apply({.kind = Event::Kind::kProfileCreated,
                 .timed = true,
                 .stamp = {end + days(90), 1},
                 .id = "other"});
    state.Step([](const StepChanges& changes) { EXPECT_EQ(changes.facts.contacts.size(), 2); });
    EXPECT_THAT(counts(), ElementsAre(0, 0, 0));
    EXPECT_TRUE(state.facts().interactions().Of(0).empty() &&
                state.facts().interactions().log().empty());
  }
}

TEST(Softmax, GivesThePublishedValues) {
  const Softmax softmax(std::array{1002.0F, 1001.0F, 1000.0F});
  EXPECT_NEAR(softmax.Share(1002), 0.665241, 1e-6);
  EXPECT_NEAR(softmax.Share(1001), 0.244728, 1e-6);
  EXPECT_NEAR(softmax.Share(1000), 0.090031, 1e-6);
}

// One ego's features by name, as a ranker gets them.
class Inspected {
 public:
  Inspected(State& state, const char* ego)
      : state_(state),
        rankings_(state, PartnerModel::Default()),
        id_(state.names().Find(ego)),
        traffic_(TrafficOf(state, id_)),
        ego_{id_,      state.graph().lists()[id_], state.graph().circle(id_),
             traffic_, state.size_classes(),       rankings_} {}

  Slot SlotOf(const char* other) const {
    return state_.graph().lists().Find(id_, state_.names().Find(other));
  }
  float Feature(const char* other, std::string_view name) const {
    const auto& names = TieFeatures::kNames;
    return TieFeatures(ego_).All(SlotOf(other)).at(std::ranges::find(names, name) - names.begin());
  }
  const Ego& ego() const { return ego_; }

 private:
  State& state_;
  Rankings rankings_;
  ProfileId id_;
  std::vector<Traffic> traffic_;
  Ego ego_;
};

TEST(TieFeatures, MatchACountByHand) {
  // The common friends of u and h are c, f, j and k, who have 6, 6, 4 and 4 friends.
  State state = StateOf(kBk);
  ApplyAll(state, Script()({"{'friendship_created':{'a':'u','b':'h','weight':9}}",
                            "{'friendship_created':{'a':'u','b':'b','weight':4}}"}));
  Step(state);
  const Inspected u(state, "u");
  EXPECT_FLOAT_EQ(u.Feature("h", "ln_dispersion"), std::log(5));
  EXPECT_FLOAT_EQ(u.Feature("h", "jaccard"), 1.0 / 3);
  EXPECT_FLOAT_EQ(u.Feature("b", "parametric_of_max"), 0.1 / ParametricDispersion({4, 4}));
  EXPECT_FLOAT_EQ(u.Feature("b", "interactions_of_max"), 0.4);
  EXPECT_NEAR(u.Feature("h", "ln_resource_allocation"), std::log1p(2.0 / 6 + 2.0 / 4), 1e-6);
  EXPECT_FLOAT_EQ(u.Feature("h", "ln_enclosed_in_common"), std::log(5));
  EXPECT_FLOAT_EQ(u.Feature("h", "ln_least_size_in_common"), std::log(4));
  EXPECT_FLOAT_EQ(u.Feature("h", "share_of_pairs_bridged"), 4.0 / 6);
  EXPECT_EQ(TieFeatures(u.ego()).Lead(u.SlotOf("h")), 1);
  EXPECT_EQ(TieFeatures(u.ego()).Lead(u.SlotOf("g")), -INFINITY);
}

TEST(Ranking, TheSecondStageSharesOutWhatTheFirstGaveItsShortList) {
  State state = StateOf(kKarate);
  ApplyAll(state, Script()({"{'time':'2026-01-01T00:00:00Z','interaction':{'a':'0','b':'5'}}"}));
  Step(state);
  const Inspected zero(state, "0");
  const TieFeatures features(zero.ego());
  v1::PartnerPredictor predictor = PartnerModel::Default()->message().predictor();
  std::vector<float> first;
  ScoreFriends(predictor, zero.ego(), features, first);
  ASSERT_EQ(first.size(), 16);
  for (Slot slot = 0; slot < 16; ++slot) {
    EXPECT_NEAR(first[slot], Dot(predictor.first_stage(), features.First(slot)), 1e-5);
  }

  *predictor.mutable_softmax() =
      Named(TieFeatures::kNames, std::vector<double>(TieFeatures::kNames.size()));
  std::vector<float> second;
  ScoreFriends(predictor, zero.ego(), features, second);
  std::vector<Slot> order(16);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](Slot a, Slot b) { return zero.ego().Prefers(first, a, b); });
  double listed = 0;
  for (std::size_t place = 0; place < kShortList; ++place)
    listed += Softmax(first).Share(first[order[place]]);
  for (std::size_t place = 0; place < 16; ++place) {
    EXPECT_NEAR(
        Softmax(second).Share(second[order[place]]),
        place < kShortList ? listed / kShortList : Softmax(first).Share(first[order[place]]), 1e-5);
  }
}

TEST(PartnerModel, RefusesWhatIsDamagedOrDoesNotFit) {
  const std::string text = PartnerModel::Default()->ToText();
  EXPECT_EQ(PartnerModel::Parse(text).value()->fingerprint(),
            PartnerModel::Default()->fingerprint());
  const auto refusal = [](const std::string& bytes) {
    return MessageOf(PartnerModel::Parse(bytes).status());
  };
  EXPECT_THAT(refusal(""), HasSubstr("not a Kith model"));
  EXPECT_THAT(refusal(text.substr(0, text.size() - 20)), HasSubstr("damaged"));
  EXPECT_THAT(refusal(std::string(text).replace(text.rfind("0."), 1, "1")), HasSubstr("damaged"));
  EXPECT_THAT(refusal("kith-model 3 0\n"), HasSubstr("newer Kith"));

  v1::PartnerModel message = PartnerModel::Default()->message();
  message.mutable_predictor()->mutable_first_stage()->set_inputs(0, "sex");
  EXPECT_THAT(MessageOf(PartnerModel::From(message).status()), HasSubstr("does not fit"));
  message = PartnerModel::Default()->message();
  v1::Forest& loop = *message.mutable_predictor()->mutable_trees();
  for (const std::string_view name : TieFeatures::kNames) loop.add_inputs(std::string(name));
  loop.add_roots(0);
  for (const int below : {1, 0, 0}) {
    loop.add_below(below);
    loop.add_input(0);
    loop.add_value(0);
  }
  EXPECT_TRUE(PartnerModel::From(message).ok());
  loop.set_below(1, 1);
  EXPECT_FALSE(PartnerModel::From(message).ok());
}

TEST(RankWatch, RaisesOneAlarmPerEpisode) {
  // A character a day: 1 while the partner ranks first. Returns the days on which alarms begin.
  const auto alarms = [](const std::string& story) {
    RankWatch watch{story[0] == '1', Time()};
    std::vector<int> raised;
    for (int day = 0; day < std::ssize(story); ++day) {
      const RankWatch before =
          std::exchange(watch, watch.After(story[day] == '1', Time(days(day))));
      if (watch.at_risk && !before.at_risk) raised.push_back(day);
    }
    return raised;
  };
  const auto first = [](int count) { return std::string(count, '1'); };
  const auto not_first = [](int count) { return std::string(count, '0'); };
  EXPECT_THAT(alarms(first(30) + not_first(100)), ElementsAre(44));
  EXPECT_THAT(alarms(first(29) + not_first(100)), ElementsAre());
  EXPECT_THAT(alarms(first(30) + not_first(14) + first(9)), ElementsAre());
  EXPECT_THAT(alarms(first(30) + not_first(5) + first(1) + not_first(20)), ElementsAre(50));
  EXPECT_THAT(
      alarms(first(30) + not_first(20) + first(5) + not_first(20) + first(30) + not_first(20)),
      ElementsAre(44, 119));
}

}  // namespace
}  // namespace kith
