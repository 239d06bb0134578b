#include <gmock/gmock.h>

#include "infer/partner/measures.h"
#include "state/vector_targets.h"
#include "study/dice.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using enum Event::Kind;

std::map<std::string, double> Recursive(const State& state, const std::string& name) {
  const ProfileId ego = state.names().Find(name);
  const auto friends = state.graph().lists()[ego];
  TieMeasures measures(state, ego);
  std::map<std::string, double> by_name;
  for (Slot slot = 0; slot < friends.size(); ++slot) {
    by_name[state.names()[friends[slot].id]] = measures[Measure::kRecursive3][slot];
  }
  return by_name;
}

// Few profiles and few times, so that events collide. The first `hubs` are in most events.
EventLog RandomHistory(Dice& dice, int profiles, int hubs, int events) {
  EventLog log;
  for (int i = 1; i <= events; ++i) {
    const std::string a =
        std::to_string(dice.Below(hubs > 0 && dice.Chance(0.5) ? hubs : profiles));
    const std::string b = std::to_string(dice.Below(profiles));
    const Event::Kind kind = dice.Chance(1.5 / events)
                                 ? kProfileDeleted
                                 : (dice.Chance(0.25) ? kFriendshipRemoved : kFriendshipCreated);
    const Stamp stamp{Time(std::chrono::seconds(i / 8 + dice.Below(4))),
                      static_cast<std::uint64_t>(i)};
    log.Add({.kind = kind,
             .timed = true,
             .stamp = stamp,
             .id = kind == kProfileDeleted ? b : a,
             .other = b});
  }
  return log;
}

TEST(Graph, GivesThePublishedValuesOnBk) {
  const State state = StateOf(kBk);
  const TieTable ties = TiesOf(state);
  EXPECT_EQ(ties.at({"u", "h"}), std::pair(4, 4));
  EXPECT_EQ(ties.at({"u", "b"}), std::pair(5, 1));
  EXPECT_EQ(ties.at({"u", "g"}), std::pair(0, 0));
  const auto recursive = Recursive(state, "u");
  EXPECT_NEAR(recursive.at("h"), 46.157817, 1e-6);
  EXPECT_NEAR(recursive.at("b"), 10.843942, 1e-6);
  EXPECT_EQ(recursive.at("g"), 0);
}

TEST(Graph, GivesThePublishedValuesOnKarate) {
  const State state = StateOf(kKarate);
  const TieTable ties = TiesOf(state);
  EXPECT_EQ(ties.at({"0", "1"}), std::pair(7, 15));
  EXPECT_EQ(ties.at({"0", "4"}), std::pair(2, 0));
  EXPECT_EQ(ties.at({"4", "0"}), std::pair(2, 1));
  EXPECT_EQ(ties.at({"33", "32"}), std::pair(10, 43));
  EXPECT_EQ(state.graph().lists().Common(state.names().Find("0"), state.names().Find("33")).size(),
            4);
  EXPECT_NEAR(Recursive(state, "0").at("1"), 2308.306797, 1e-6);
  EXPECT_NEAR(Recursive(state, "0").at("4"), 1, 1e-6);
  EXPECT_NEAR(Recursive(state, "33").at("32"), 47089.727468, 1e-6);

  int embeddedness = 0;
  int dispersion = 0;
  double recursive = 0;
  for (const auto& [pair, counts] : ties) {
    embeddedness += counts.first;
    dispersion += counts.second;
    recursive += Recursive(state, pair.first).at(pair.second);
  }
  EXPECT_EQ(embeddedness, 270);
  EXPECT_EQ(dispersion, 154);
  EXPECT_NEAR(recursive, 125840.395922, 1e-5);
}

TEST(Graph, EqualsARecountAfterEveryStepOfAnyHistory) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const EventLog log = RandomHistory(dice, dice.Between(4, 16), 0, 150);
    std::vector<Event> events(log.begin(), log.end());
    if (seed % 2 == 0) dice.Shuffle(events);
    const std::uint32_t max_ego = seed % 3 == 0 ? dice.Between(2, 9) : kDefaultMaxEgo;
    State state({.max_ego = max_ego}, Time());
    Model model;
    const double step_chance = dice.Pick(std::array{1.0, 0.2, 0.03});
    for (const Event& event : events) {
      state.Apply(event);
      model.Apply(event);
      if (!dice.Chance(step_chance)) continue;
      Step(state, dice.Chance(0.3) ? Graph::Path::kBulk : Graph::Path::kDelta);
      ASSERT_EQ(TiesOf(state), model.Ties(max_ego));
    }

    State in_order({.max_ego = max_ego}, Time());
    ApplyAll(in_order, log);
    Step(in_order);
    Step(state);
    ASSERT_EQ(TiesOf(state), TiesOf(in_order));
    ASSERT_EQ(state.names().Sorted().size(), in_order.names().Sorted().size());
  }
}

// Circles of two, four and over eight words, which each take their own vector width.
TEST(Graph, WideCirclesAreExactWithEveryInstructionSet) {
  for (const int profiles : {100, 250, 1200}) {
    Dice dice(profiles);
    const EventLog log = RandomHistory(dice, profiles, 2, 7 * profiles);
    Model model;
    ApplyAll(model, log);
    const TieTable expected = model.Ties();
    const auto expected_recursive = model.RecursiveDispersion("0");
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(fmt::format("{} profiles, {}", profiles, hwy::TargetName(target)));
      hwy::SetSupportedTargetsForTest(target);
      std::vector<std::map<std::string, double>> recursive;
      for (const Graph::Path path : {Graph::Path::kDelta, Graph::Path::kBulk}) {
        State state({}, Time());
        for (const Event& event : log) {
          state.Apply(event);
          if (path == Graph::Path::kDelta) Step(state, path);
        }
        Step(state, path);
        EXPECT_TRUE(TiesOf(state) == expected);
        recursive.push_back(Recursive(state, "0"));
      }
      EXPECT_TRUE(recursive[0] == recursive[1]) << "the last bits depend on the history";
      for (const auto& [name, score] : expected_recursive) {
        EXPECT_NEAR(recursive[0].at(name), score, 1e-9 * score);
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

// Enough egos for several threads, some edited so often that they are counted afresh, and hubs that
// pass the limit within a step.
TEST(Graph, LargeDeltaStepsAreExact) {
  for (const std::uint64_t step : {20, 700, 9000}) {
    Dice dice(step);
    const EventLog log = RandomHistory(dice, 700, 3, 9000);
    const std::uint32_t max_ego = dice.Between(300, 450);
    State state({.max_ego = max_ego}, Time());
    Model model;
    ApplyAll(model, log);
    for (const Event& event : log) {
      state.Apply(event);
      if (event.stamp.position % step == 0) Step(state, Graph::Path::kDelta);
    }
    Step(state, Graph::Path::kDelta);
    EXPECT_TRUE(TiesOf(state) == model.Ties(max_ego)) << "steps of " << step;
  }
}

TEST(Graph, AHubKeepsItsEmbeddednessAndRegainsItsDispersion) {
  constexpr std::uint32_t kMaxEgo = 600;
  Dice dice(1);
  State state({.max_ego = kMaxEgo}, Time());
  Model model;
  std::uint64_t position = 0;
  const auto apply = [&](Event::Kind kind, const std::string& a, int b) {
    const std::string other = std::to_string(b);
    const Event event{.kind = kind, .stamp = {.position = ++position}, .id = a, .other = other};
    state.Apply(event);
    model.Apply(event);
    Step(state, Graph::Path::kDelta);
  };
  for (int i = 0; i < 2500; ++i) {  // long enough for the lists to be indexed
    apply(kFriendshipCreated, "hub", i);
    apply(kFriendshipCreated, std::to_string(dice.Below(i + 1)), i);
    if (i % 8 != 0) apply(kFriendshipCreated, "rival", i);
  }
  apply(kFriendshipCreated, "hub", 0);
  const Circle& circle = state.graph().circle(state.names().Find("hub"));
  EXPECT_FALSE(circle.has_rows());
  EXPECT_TRUE(TiesOf(state) == model.Ties(kMaxEgo));

  for (int i = 0; i < 2500; ++i) {
    if (i % 5 != 0) apply(kFriendshipRemoved, "hub", i);
  }
  EXPECT_TRUE(circle.has_rows());
  EXPECT_TRUE(TiesOf(state) == model.Ties(kMaxEgo));
}

TEST(Graph, AShardCountsItsOwnEgosAlone) {
  Dice dice(7);
  const EventLog log = RandomHistory(dice, 30, 0, 600);
  const auto owns = [](std::string_view id) { return id.back() % 3 == 0; };
  State state({.owns = owns}, Time());
  Model model;
  for (const Event& event : log) {
    state.Apply(event);
    model.Apply(event);
    if (dice.Chance(0.1)) Step(state, dice.Chance(0.5) ? Graph::Path::kBulk : Graph::Path::kDelta);
  }
  Step(state);
  TieTable expected = model.Ties();
  std::erase_if(expected, [&](const auto& tie) { return !owns(tie.first.first); });
  ASSERT_THAT(expected, testing::SizeIs(testing::Gt(50)));
  EXPECT_EQ(TiesOf(state), expected);
}

}  // namespace
}  // namespace kith
