#include <gmock/gmock.h>

#include "state/fact_store.h"
#include "tests/support/memory_disk.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using std::chrono::days;
using Weights = std::map<std::pair<std::string, std::string>, std::uint32_t>;  // both ways round

Weights WeightsOf(const State& state) {
  Weights weights;
  for (ProfileId id = 0; id < state.names().size(); ++id) {
    for (const Friend& other : state.graph().lists()[id]) {
      weights[{state.names()[id], state.names()[other.id]}] = state.Weight(id, other.id);
    }
  }
  return weights;
}

// Straight from the definition.
Weights ExpectedWeights(const EventLog& events, const TieOptions& options) {
  Time now = Time::min();
  std::set<std::string_view> erased;
  for (const Event& event : events) {
    now = std::max(now, event.stamp.time);
    if (event.kind == Event::Kind::kProfileDeleted) erased.insert(event.id);
  }
  Weights weights;
  for (const Event& event : events) {
    if (event.kind == Event::Kind::kInteraction && event.id != event.other &&
        event.stamp.time > now - options.window && !erased.contains(event.id) &&
        !erased.contains(event.other)) {
      ++weights[{std::string(event.id), std::string(event.other)}];
      ++weights[{std::string(event.other), std::string(event.id)}];
    }
  }
  std::map<std::string, std::pair<std::uint64_t, std::size_t>> ends;
  for (const auto& [pair, weight] : weights) {
    ends[pair.first].first += weight;
    ++ends[pair.first].second;
  }
  std::erase_if(weights, [&](const auto& tie) {
    const auto at = [&](const std::string& id) {
      return Disparity(tie.second, ends[id].first, ends[id].second);
    };
    return options.disparity > 0 &&
           std::min(at(tie.first.first), at(tie.first.second)) >= options.disparity;
  });
  return weights;
}

TEST(InteractionTies, TheDisparityFilterGivesThePublishedValues) {
  EXPECT_NEAR(Disparity(20, 24, 4), 0.004630, 1e-6);
  EXPECT_NEAR(Disparity(20, 21, 2), 0.047619, 1e-6);
  EXPECT_NEAR(Disparity(30, 32, 3), 0.003906, 1e-6);
  EXPECT_NEAR(Disparity(30, 31, 2), 0.032258, 1e-6);

  State state({.ties = {.from_interactions = true, .disparity = 0.05}}, Time());
  Script script;
  for (const auto& [a, b, weight] : std::vector<std::array<int, 3>>{
           {0, 1, 20}, {0, 2, 1}, {0, 3, 1}, {0, 4, 2}, {1, 2, 1}, {2, 3, 30}}) {
    const std::string line =
        fmt::format("{{'time':'2026-01-01T00:00:00Z','interaction':{{'a':'{}','b':'{}'}}}}", a, b);
    ApplyAll(state, script(std::vector(weight, line)));
  }
  Step(state);
  EXPECT_EQ(WeightsOf(state),
            (Weights{{{"0", "1"}, 20}, {{"1", "0"}, 20}, {{"2", "3"}, 30}, {{"3", "2"}, 30}}));
  EXPECT_EQ(state.DescribeTies(), "2 ties, kept of 6 pairs that interacted");
}

TEST(InteractionTies, FollowTheDefinitionThroughLateEventsErasuresAndRestarts) {
  using enum Event::Kind;
  for (int seed = 0; seed < 24; ++seed) {
    Dice dice(seed);
    const TieOptions ties{true, days(std::array{10, 90, 200}[seed % 3]), seed % 2 == 0 ? 0 : 0.3};
    MemoryDisk disk;
    std::optional<State> state;
    std::optional<FactStore> store;
    const auto start = [&] {
      store.reset();
      state.emplace(StateOptions{.ties = ties}, Time(days(20'000)))
          .mutable_facts()
          .SetErasureKey("key");
      ASSERT_TRUE(store.emplace(disk, state->mutable_facts()).Load().ok());
    };
    start();

    EventLog events;
    std::size_t most_ties = 0;
    for (std::uint64_t day = 1; day <= 400; ++day) {
      const std::string a = std::to_string(dice.SkewedBelow(12));
      const std::string b = std::to_string(dice.SkewedBelow(12));
      const Event::Kind other = dice.Chance(0.05) ? kProfileDeleted : kFriendshipCreated;
      const Event event{.kind = dice.Chance(0.1) ? other : kInteraction,
                        .timed = true,
                        .stamp = {Time(days(day + dice.Below(15))), day},
                        .id = a,
                        .other = b};
      events.Add(event);
      state->Apply(event);
      if (dice.Chance(0.02)) {
        ASSERT_TRUE((dice.Chance(0.5) ? store->Save({}, true) : store->Purge({})).ok());
        if (dice.Chance(0.7)) start();
      }
      if (dice.Chance(0.8)) continue;
      Step(*state);
      ASSERT_EQ(WeightsOf(*state), ExpectedWeights(events, ties))
          << "seed " << seed << ", day " << day;
      most_ties = std::max(most_ties, state->graph().lists().friendships());
    }
    EXPECT_GT(most_ties, 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace kith
