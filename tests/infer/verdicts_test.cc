#include <numeric>

#include <gmock/gmock.h>

#include "infer/household/blocks.h"
#include "infer/household/grouping.h"
#include "infer/pattern/pattern.h"
#include "study/dice.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using testing::ElementsAre;
using Verdict = v1::PatternVerdict;

TEST(Pattern, FollowsTheRule) {
  const std::vector<std::pair<CircleShape, Pattern>> cases = {
      {{2, 1, 0}, Verdict::none},
      {{4, 6, 0}, Verdict::complete},
      {{3, 0, 3}, Verdict::star},
      {{8, 1, 6}, Verdict::star},
      {{10, 27, 0}, Verdict::strongly_linked},
      {{10, 26, 0}, Verdict::dense},
      {{6, 10, 0}, Verdict::dense},
      {{9, 9, 0}, Verdict::strong_ego_neighbours},
      {{9, 12, 1}, Verdict::strong_ego_neighbours},
      {{10, 12, 0}, Verdict::linked_neighbours},
      {{11, 17, 1}, Verdict::linked_neighbours},
      {{100, 1000, 0}, Verdict::linked_neighbours},
      {{8, 2, 5}, Verdict::less_cohesive_star},
      {{10, 11, 3}, Verdict::less_cohesive_star},
      {{10, 11, 0}, Verdict::powerful_ego},
      {{16, 18, 2}, Verdict::powerful_ego}};
  for (const auto& [shape, pattern] : cases) {
    EXPECT_EQ(PatternOf(shape), pattern) << shape.friends << "," << shape.ties;
  }

  const State karate = StateOf(kKarate);
  const CircleShape shape = CircleShape::Of(karate.graph().circle(karate.names().Find("0")));
  EXPECT_THAT((std::array{shape.friends, shape.ties, shape.isolated}), ElementsAre(16, 18, 2));
}

TEST(Pattern, AMarginKeepsANearMiss) {
  EXPECT_TRUE(StillFits(Verdict::strongly_linked, {10, 26, 0}, 0.1));
  EXPECT_FALSE(StillFits(Verdict::strongly_linked, {10, 26, 0}, 0));
  EXPECT_FALSE(StillFits(Verdict::strongly_linked, {10, 20, 0}, 0.1));
}

TEST(Grouping, DoesNotChain) {
  EXPECT_THAT(GroupByAverageLink(3, std::vector<ScoredPair>{{0, 1, 0.9}, {1, 2, 0.6}, {0, 2, 0.1}}),
              ElementsAre(0, 0, 2));
}

TEST(Grouping, EqualsTheObviousVersion) {
  constexpr std::uint32_t kSize = 9;
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    std::vector<ScoredPair> pairs;
    for (std::uint32_t b = 0; b < kSize; ++b) {
      for (std::uint32_t a = 0; a < b; ++a) {
        if (dice.Chance(0.7)) pairs.push_back({a, b, dice.Uniform()});
      }
    }
    std::vector<std::uint32_t> groups(kSize);
    std::iota(groups.begin(), groups.end(), 0);
    while (true) {
      std::map<std::pair<std::uint32_t, std::uint32_t>, double> means;
      for (const auto [a, b, probability] : pairs) {
        const auto sizes =
            std::ranges::count(groups, groups[a]) * std::ranges::count(groups, groups[b]);
        if (groups[a] != groups[b]) {
          means[std::minmax(groups[a], groups[b])] += probability / static_cast<double>(sizes);
        }
      }
      const auto best =
          std::ranges::max_element(means, {}, [](const auto& entry) { return entry.second; });
      if (best == means.end() || best->second < 0.5) break;
      std::ranges::replace(groups, best->first.second, best->first.first);
    }
    ASSERT_EQ(GroupByAverageLink(kSize, pairs), groups) << "seed " << seed;
  }
}

TEST(Blocks, ACrowdMakesNoCandidates) {
  Blocks blocks;
  ProfileSet moved;
  const std::array<std::uint64_t, 1> key = {7};
  for (ProfileId id = 0; id < kMaxBlock; ++id) blocks.Assign(id, key, moved);
  EXPECT_EQ(blocks.Candidates(0).size(), kMaxBlock - 1);
  EXPECT_TRUE(moved.empty());
  blocks.Assign(kMaxBlock, key, moved);
  EXPECT_TRUE(blocks.Candidates(0).empty());
  EXPECT_EQ(moved.size(), kMaxBlock);
  blocks.Assign(3, {}, moved);
  EXPECT_THAT(blocks.Candidates(0),
              testing::AllOf(testing::SizeIs(kMaxBlock - 1), testing::Not(testing::Contains(3))));
}

}  // namespace
}  // namespace kith
