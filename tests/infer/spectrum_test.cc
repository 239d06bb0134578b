#include "infer/spectral/spectrum.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include <gmock/gmock.h>

#include "study/dice.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr std::size_t kAmple = 1 << 30;

// The values, once the vectors have been checked to be orthonormal eigenvectors.
std::vector<double> Values(const FriendLists& lists, std::size_t count) {
  std::vector<double> values;
  std::vector<std::vector<double>> vectors;
  for (const auto pairs = LeadingEigenpairs(lists, count, kAmple).value();
       const Eigenpair& pair : pairs) {
    std::vector<double>& x = vectors.emplace_back(lists.size());
    for (std::size_t i = 0; i < pair.profiles.size(); ++i) x[pair.profiles[i]] = pair.entries[i];
    double worst = 0;
    for (ProfileId id = 0; id < lists.size(); ++id) {
      double image = 0;
      for (const Friend& other : lists[id]) image += x[other.id];
      worst = std::max(worst, std::abs(image - pair.value * x[id]));
    }
    EXPECT_LT(worst, 1e-6);
    for (const std::vector<double>& y : vectors) {
      EXPECT_NEAR(std::inner_product(x.begin(), x.end(), y.begin(), 0.0), &x == &y ? 1 : 0, 1e-6);
    }
    values.push_back(pair.value);
  }
  return values;
}

FriendLists Lists(ProfileId size, absl::FunctionRef<bool(ProfileId, ProfileId)> tied) {
  FriendLists lists;
  lists.Resize(size);
  for (ProfileId b = 0; b < size; ++b) {
    for (ProfileId a = 0; a < b; ++a) {
      if (tied(a, b)) lists.Add(a, b);
    }
  }
  return lists;
}

auto Near(const std::vector<double>& expected) { return Pointwise(DoubleNear(1e-6), expected); }

TEST(Spectrum, SmallGraphs) {
  EXPECT_THAT(Values(StateOf(kHome).graph().lists(), 16),
              Near({3.295629, -2.192942, 2.063041, -1.281239, -1, -1, 0.518977, -0.403467}));
  EXPECT_THAT(Values(StateOf("p:q,r q:r x:y,z y:z").graph().lists(), 16),
              Near({2, 2, -1, -1, -1, -1}));
  EXPECT_THAT(Values(FriendLists(), 16), testing::IsEmpty());

  const State star = StateOf("h:p,q,r,s");
  EXPECT_THAT(Values(star.graph().lists(), 16), Near({2, -2, 0, 0, 0}));
  EXPECT_THAT(LeadingEigenpairs(star.graph().lists(), 1, kAmple)->front().entries,
              Near({0.707107, 0.353553, 0.353553, 0.353553, 0.353553}));
}

TEST(Spectrum, FindsEveryCopyOfARepeatedValue) {
  EXPECT_THAT(Values(Lists(260, [](ProfileId, ProfileId) { return true; }), 4),
              Near({259, -1, -1, -1}));
  EXPECT_THAT(Values(Lists(2501, [](ProfileId a, ProfileId) { return a == 0; }), 4),
              Near({50, -50, 0, 0}));
  EXPECT_THAT(Values(Lists(400, [](ProfileId a, ProfileId b) { return a / 4 == b / 4; }), 5),
              Near({3, 3, 3, 3, 3}));
  // The 12-cube, too large for the dense solver, has the values 12 - 2i, each C(12, i) times.
  const FriendLists cube =
      Lists(4096, [](ProfileId a, ProfileId b) { return std::has_single_bit(a ^ b); });
  EXPECT_THAT(Values(cube, 8), Near({12, -12, 10, 10, 10, 10, 10, 10}));
}

TEST(Spectrum, SolvesAPathThoughItsValuesCrowd) {
  const double first = 2 * std::cos(std::numbers::pi / 301);
  const double second = 2 * std::cos(2 * std::numbers::pi / 301);
  EXPECT_THAT(Values(Lists(300, [](ProfileId a, ProfileId b) { return b == a + 1; }), 3),
              Near({first, -first, second}));
}

TEST(Spectrum, EqualsTheDenseSolverOnRandomGraphs) {
  for (int seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    // With hubs, and in turn plain, bipartite, and with twins that repeat every value of a part.
    const auto tied = [&](ProfileId a, ProfileId b) {
      if (seed % 3 == 2)
        return a == 0 || (b < 241 ? (a - 1) / 8 == (b - 1) / 8 : a > 240 && dice.Chance(0.04));
      return (seed % 3 == 0 || a % 2 != b % 2) && dice.Chance(a < 3 ? 0.5 : 0.02);
    };
    const FriendLists lists = Lists(330, tied);
    std::vector<double> all;
    for (const auto pairs = LeadingEigenpairs(lists, 330, kAmple).value();
         const Eigenpair& pair : pairs)
      all.push_back(pair.value);
    all.resize(24);
    EXPECT_THAT(Values(lists, all.size()), Near(all)) << "seed " << seed;
  }
}

TEST(Spectrum, SkipsASolveThatWouldNotFit) {
  EXPECT_THAT(MessageOf(LeadingEigenpairs(StateOf(kKarate).graph().lists(), 4, 100).status()),
              testing::HasSubstr("MiB"));
}

}  // namespace
}  // namespace kith
