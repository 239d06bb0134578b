#include <gmock/gmock.h>

#include "infer/pattern/pattern.h"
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

}  // namespace
}  // namespace kith
