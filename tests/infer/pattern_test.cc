#include <numeric>

#include <gmock/gmock.h>

#include "infer/model_file.h"
#include "infer/pattern/model.h"
#include "infer/pattern/subgraphs.h"
#include "infer/pattern/tied_friends.h"
#include "infer/pattern/trend.h"
#include "state/vector_targets.h"
#include "study/dice.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Verdict = v1::PatternVerdict;

EgoFeatures FeaturesOf(const State& state, std::string_view name) {
  return EgoMeasurer(state, true)(state.names().Find(name));
}

const Circle& CircleOf(const State& state, std::string_view name) {
  return state.graph().circle(state.names().Find(name));
}

// Profile 0 is tied to each other with the first chance, and the others with the second.
std::string RandomGraph(Dice& dice, int profiles, double to_ego, double others) {
  std::string lists = "0:1";
  for (int a = 0; a < profiles; ++a) {
    for (int b = a + 1; b < profiles; ++b) {
      if (dice.Chance(a == 0 ? to_ego : others)) lists += fmt::format(" {}:{}", a, b);
    }
  }
  return lists;
}

TEST(EgoFeatures, GiveThePublishedValues) {
  EXPECT_THAT(
      FeaturesOf(StateOf(kKarate), "0"),
      Pointwise(DoubleNear(1e-6), EgoFeatures{0.64, 0.559317, 0.735294, 0.457706, 0.537436,
                                              0.277778, 0.82, 0.295652, 0.15, 0.25, 16, 0, 16}));
  EXPECT_THAT(
      FeaturesOf(StateOf(kBk), "h"),
      Pointwise(DoubleNear(1e-6), EgoFeatures{0.454545, 0.036364, 0.647059, 0.293297, 0.712121, 0.8,
                                              0.727273, 0.569343, 0.6, 0.733333, 5, 0, 5}));
}

TEST(EgoFeatures, AreDefinedOnTheSmallestGraphs) {
  State state = StateOf("a:b");
  ApplyAll(state, Script()({"{'profile_created':{'id':'alone'}}"}));
  Step(state);
  EXPECT_THAT(FeaturesOf(state, "alone"), testing::Each(0));
  EXPECT_THAT(FeaturesOf(state, "a"),
              Pointwise(DoubleNear(1e-12),
                        EgoFeatures{1, 0, 1, std::sqrt(0.5), 1, 0, 1, 0, 0, 1, 1, 0, 1}));
}

TEST(EgoFeatures, AWheelIsItsOwnBallAboveTheCap) {
  constexpr int kRim = kMaxBall + 101;
  std::string lists = "0:outsider";
  for (int i = 0; i < kRim; ++i) lists += fmt::format(" {}:hub,{}", i, (i + 1) % kRim);
  const EgoFeatures features = FeaturesOf(StateOf(lists), "hub");
  double harmonic = 0;
  for (int distance = 1; distance <= kRim / 2; ++distance) harmonic += 2.0 / distance;
  const double eigenvalue = 1 + std::sqrt(1 + kRim);
  EXPECT_EQ(features[kDegreeCentrality], 1);
  EXPECT_NEAR(features[kBetweenness], 1 - 3.0 / (kRim - 1), 1e-12);
  EXPECT_NEAR(features[kLocalEfficiency], harmonic / (kRim - 1), 1e-12);
  EXPECT_NEAR(features[kEigenvector], 1 / std::sqrt(1 + eigenvalue * eigenvalue / kRim), 1e-9);
}

TEST(EgoFeatures, ALargeBallKeepsTheOuterNodesWithMostTies) {
  for (const Slot others : {kMaxBall, 20 * kMaxBall}) {  // the second list is too long to read
    std::string lists = "u:a,b z:a,b b:y,m";
    for (Slot i = 0; i < others; ++i) lists += fmt::format(" a:n{}", i);
    const State state = StateOf(lists);
    const LocalGraph ball = Balls(state).Around(state.names().Find("u"));
    EXPECT_EQ(ball.size(), kMaxBall);
    EXPECT_EQ(ball[1].size(), kMaxBall - 3);  // all but a, b and m
    EXPECT_EQ(ball[2].size(), 3);             // u, z for its two ties, and m for its id
  }
}

SubgraphCounts CountByBruteForce(const BitMatrix& rows) {
  SubgraphCounts counts{};
  const auto count = [&](std::initializer_list<Slot> nodes) {
    std::string degrees;
    for (const Slot s : nodes) {
      degrees += static_cast<char>(
          '0' + std::ranges::count_if(nodes, [&](Slot t) { return rows.Tied(s, t); }));
    }
    std::ranges::sort(degrees);
    ++counts[std::ranges::find(kSubgraphClasses, degrees, &SubgraphClass::degrees) -
             kSubgraphClasses.begin()];
  };
  for (Slot a = 0; a < rows.size(); ++a) {
    for (Slot b = 0; b < a; ++b) {
      for (Slot c = 0; c < b; ++c) {
        count({a, b, c});
        for (Slot d = 0; d < c; ++d) count({a, b, c, d});
      }
    }
  }
  return counts;
}

TEST(Subgraphs, GiveThePublishedValues) {
  EXPECT_THAT(CountSubgraphs(CircleOf(StateOf(kBk), "u")),
              ElementsAre(51, 84, 21, 9, 30, 105, 36, 75, 38, 3, 19, 0, 16, 7, 1));
  EXPECT_THAT(CountSubgraphs(CircleOf(StateOf(kKarate), "0")),
              ElementsAre(352, 171, 30, 7, 754, 640, 56, 262, 52, 18, 7, 1, 25, 3, 2));
  EXPECT_EQ(
      FrequenciesOf(CountSubgraphs(CircleOf(StateOf("u:a,b,c,x,y,z a:b,c b:c x:y,z y:z"), "u")))[1],
      0.9);
  EXPECT_THAT(FrequenciesOf(CountSubgraphs(CircleOf(StateOf("u:a,b"), "u"))), testing::Each(0));
}

TEST(Subgraphs, EqualBruteForce) {
  for (int seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const int profiles = seed < 2 ? 67 : 2 + seed % 20;  // some rows take two words
    const State state = StateOf(RandomGraph(dice, profiles, 1, dice.Uniform()));
    const Circle& circle = CircleOf(state, "0");
    ASSERT_EQ(CountSubgraphs(circle), CountByBruteForce(circle.rows())) << "seed " << seed;
  }
}

TEST(Subgraphs, DoNotOverflowOnALargeCircle) {
  const SubgraphCounts counts = CountSubgraphs(Circle(BitMatrix(20'000)));
  EXPECT_EQ(counts[4], 6'664'666'849'995'000U);
}

TEST(LocalGraph, EveryInstructionSetAgrees) {
  Dice dice(1);
  const State state = StateOf(RandomGraph(dice, 900, 0.7, 0.02));
  const auto measure = [&] {
    return std::tuple(FeaturesOf(state, "0"), FeaturesOf(state, "1"),
                      CountSubgraphs(CircleOf(state, "0")));
  };
  const auto expected = measure();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(measure(), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Pattern, CountsGroups) {
  EXPECT_EQ(CountGroups(CircleOf(StateOf(kBk), "u")), 1);
  EXPECT_EQ(CountGroups(CircleOf(StateOf(kKarate), "0")), 2);
  EXPECT_EQ(CountGroups(CircleOf(StateOf("u:a,b,c"), "u")), 0);

  for (int seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    const State state = StateOf(RandomGraph(dice, 200, 1, 0.008));
    const Circle& circle = CircleOf(state, "0");
    std::vector<Slot> group(circle.friends());
    std::iota(group.begin(), group.end(), 0);
    for (Slot s = 0; s < circle.friends(); ++s) {
      circle.rows().ForEachTied(
          s, [&](Slot t) { std::ranges::replace(group, Slot{group[t]}, Slot{group[s]}); });
    }
    const std::set distinct(group.begin(), group.end());
    ASSERT_EQ(CountGroups(circle), distinct.size() - circle.isolated_friends()) << "seed " << seed;
  }
}

TEST(Pattern, TheMarginIsAtLeastOneButNeverHoldsNone) {
  EXPECT_TRUE(StillFits(Verdict::star, {4, 1, 2}, 0.1));
  EXPECT_FALSE(StillFits(Verdict::star, {4, 1, 2}, 0));
  EXPECT_FALSE(StillFits(Verdict::star, {4, 2, 0}, 0.1));
  EXPECT_FALSE(StillFits(Verdict::none, {3, 0, 3}, 0.1));
}

TEST(Pattern, AChangeSaysWhatMoved) {
  const auto reason = [](const CircleNumbers& after) {
    v1::Change change;
    DescribeTrend({{6, 7, 0}, 1}, after, change);
    return change.reason();
  };
  EXPECT_EQ(reason({{6, 12, 0}, 1}), "the circle closed up: ties among them from 7 to 12");
  EXPECT_EQ(reason({{6, 6, 0}, 2}),
            "the circle split: ties among them from 7 to 6; separate groups from 1 to 2");
  EXPECT_THAT(reason({{6, 2, 3}, 1}), testing::StartsWith("the circle thinned out"));
  EXPECT_THAT(reason({{9, 8, 1}, 2}), testing::StartsWith("the circle grew: friends from 6 to 9"));
  EXPECT_THAT(reason({{4, 6, 0}, 1}), testing::StartsWith("the circle shrank"));
  EXPECT_EQ(reason({{6, 7, 0}}), "the circle kept its shape");
}

TEST(PatternModel, RefusesWhatItCannotApply) {
  v1::PatternModel message;
  EXPECT_FALSE(PatternModel::From(message).ok());
  message.add_clusters()->add_centre(0);
  v1::PatternModel::Feature& feature = *message.add_features();
  feature.set_name("betweenness");
  feature.add_loadings(1);
  const std::string text = ModelFileText(message);
  EXPECT_FALSE(PatternModel::Parse(text).value()->live());
  EXPECT_FALSE(PatternModel::Parse(text.substr(0, text.size() - 2)).ok());
  feature.set_mean(std::nan(""));
  EXPECT_FALSE(PatternModel::From(message).ok());
  feature.set_mean(0);
  feature.add_loadings(1);
  EXPECT_FALSE(PatternModel::From(message).ok());
}

}  // namespace
}  // namespace kith
