#include "study/town.h"

#include <gmock/gmock.h>

#include "stream/codec/encoder.h"
#include "tests/support/model.h"

namespace kith {
namespace {

std::string Story(const TownOptions& options) {
  std::string story;
  SimulateTown(options, [&](const Event& event) { story += ToJson(ToMessage(event)); });
  return story;
}

TEST(Town, ASeedDecidesEverything) {
  EXPECT_TRUE(Story({.people = 50, .seed = 1}) == Story({.people = 50, .seed = 1}));
  EXPECT_FALSE(Story({.people = 50, .seed = 1}) == Story({.people = 50, .seed = 2}));
  for (std::uint32_t people = 1; people < 8; ++people) {
    EXPECT_NE(Story({.people = people, .seed = people}), "");
  }
}

TEST(Town, IsBelievable) {
  State state({}, Time());
  Stamp last;
  const TownTruth truth = SimulateTown({.people = 1500}, [&](const Event& event) {
    ASSERT_GT(event.stamp, std::exchange(last, event.stamp));
    state.Apply(event);
  });
  Step(state);
  ASSERT_EQ(state.names().size(), 1500);

  std::vector<std::uint32_t> degrees;
  for (ProfileId id = 0; id < 1500; ++id) degrees.push_back(state.graph().lists().degree(id));
  std::ranges::sort(degrees);
  EXPECT_GT(degrees.back(), 3 * degrees[750]);

  int formed = 0;
  int parted = 0;
  for (const TownTruth::Couple& couple : truth.couples) {
    formed += couple.from > kTownStart ? 1 : 0;
    parted += couple.until ? 1 : 0;
    EXPECT_FALSE(state.facts().IsMinor(state.names().Find(couple.a)));
  }
  std::array<int, v1::RelationshipStatus_ARRAYSIZE> words{};
  for (ProfileId id = 0; id < 1500; ++id) ++words[state.facts().profile(id).status];
  EXPECT_NEAR(words[v1::unknown], 1230, 50);
  EXPECT_GT(std::min({words[v1::single], words[v1::in_relationship], words[v1::married]}), 40);
  EXPECT_GT(formed, 30);
  EXPECT_GT(parted, 30);
}

}  // namespace
}  // namespace kith
