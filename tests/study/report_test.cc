#include <gmock/gmock.h>

#include "infer/household/place.h"
#include "infer/spectral/even.h"
#include "study/cascade/cascade.h"
#include "study/cascade/contagion.h"
#include "study/channel/channel.h"
#include "study/channel/surrogates.h"
#include "study/report/diagonality.h"
#include "study/report/distribution.h"
#include "study/report/homophily.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

double ValueOf(const Figure& figure) { return figure.value.value_or(NAN); }

Distribution DegreesOf(const FriendLists& lists) {
  Distribution degrees;
  for (ProfileId id = 0; id < lists.size(); ++id) degrees.Add(lists.degree(id));
  return degrees;
}

TEST(Distribution, GivesThePublishedValuesOnKarate) {
  const State karate = StateOf(kKarate);
  const Distribution degrees = DegreesOf(karate.graph().lists());
  EXPECT_NEAR(ValueOf(degrees.Gini()), 0.385370, 1e-6);
  EXPECT_THAT(degrees.FitPowerLaw(),
              testing::Optional(FieldsAre(3, 22, testing::DoubleNear(2.873565, 1e-6),
                                          testing::DoubleNear(0.399445, 1e-6))));
  EXPECT_NEAR(ValueOf(Assortativity(karate.graph().lists())), -0.475613, 1e-6);
  EXPECT_FALSE(Distribution().Gini().value || Distribution().FitPowerLaw() ||
               Distribution().P1().value);
}

class Home : public testing::Test {
 protected:
  static constexpr std::array kHouseholds = {0, 0, 0, 1, 1, 2, 3, 3};

  ProfileId Number(int name) const { return state_.names().Find(std::to_string(name)); }
  Groups Households() const {
    HouseholdLabels labels(8);
    for (int name = 0; name < 8; ++name) labels[Number(name)] = 1 + kHouseholds[name];
    return Groups::Households(population_, labels);
  }
  // Among friends, and within households.
  template <class Value>
  std::array<Figure, 2> Homophilies(AttributeType type, Value value) const {
    std::vector<Cell> cells(8);
    for (int name = 0; name < 8; ++name)
      cells[Number(name)] = {.value = std::bit_cast<std::uint64_t>(value(name)), .share = 1};
    return {Homophily(type, cells, Groups::Ties({population_, lists()})),
            Homophily(type, cells, Households())};
  }
  const FriendLists& lists() const { return state_.graph().lists(); }

 private:
  State state_ = StateOf(kHome);
  Population population_ = Population::Of(state_.facts());
};

auto Are(double friends, double housemates) {
  return ElementsAre(testing::ResultOf(ValueOf, testing::DoubleNear(friends, 1e-6)),
                     testing::ResultOf(ValueOf, testing::DoubleNear(housemates, 1e-6)));
}

TEST_F(Home, GivesThePublishedHomophily) {
  EXPECT_THAT(Homophilies(AttributeType::kCategory,
                          [](int name) { return std::int64_t{"aabbbabb"[name]}; }),
              Are(-0.174825, 0.166667));
  EXPECT_THAT(Homophilies(AttributeType::kNumber,
                          [](int name) {
                            return std::array{10., 10., 12., 40., 41., 11., 90., 70.}[name];
                          }),
              Are(0.085192, 0.946651));
  constexpr std::array<Place, 4> kPlaces = {{{0, 0}, {0, 10}, {10, 10}, {50, 90}}};
  EXPECT_THAT(
      Homophilies(AttributeType::kPlace, [&](int name) { return kPlaces[kHouseholds[name]]; }),
      Are(0.522147, 1));
  for (const AttributeType type :
       {AttributeType::kCategory, AttributeType::kNumber, AttributeType::kPlace}) {
    EXPECT_EQ(Homophilies(type, [](int) { return 0.0; })[0].reason, "it never varies");
  }
}

TEST_F(Home, GivesThePublishedAccountGraphAndDiagonality) {
  const Groups households = Households();
  const FriendLists accounts = AccountGraph(lists(), households);
  std::vector<std::pair<std::size_t, std::uint32_t>> sizes_and_degrees;
  for (ProfileId account = 0; account < accounts.size(); ++account)
    sizes_and_degrees.emplace_back(households[account].size(), accounts.degree(account));
  EXPECT_THAT(sizes_and_degrees, testing::UnorderedElementsAre(std::pair(3, 2), std::pair(2, 1),
                                                               std::pair(1, 2), std::pair(2, 1)));

  const auto spectrum = LeadingEigenpairs(lists(), 8, 1 << 30).value();
  for (const auto& [count, delta] : {std::pair(3, 0.931185), {4, 0.915517}, {8, 0.667123}}) {
    EXPECT_NEAR(ValueOf(Diagonality(WholeGroups(spectrum, count), 8, households).delta), delta,
                1e-6);
  }
}

TEST(Channel, GivesThePublishedValues) {
  EXPECT_NEAR((Channel{.shape = 1}.AffinityAt(0.5)), 0.197428, 1e-6);
  EXPECT_NEAR(Channel().AffinityAt(0.5), 0.166005, 1e-6);
  for (const auto& [beta, mean] :
       {std::pair(-1.0, 0.32), {0, 0.4}, {1, 0.5}, {-HUGE_VAL, 0.2}, {HUGE_VAL, 0.8}, {1e7, 0.8}}) {
    EXPECT_NEAR(GeneralisedMean(0.2, 0.8, beta), mean, 1e-6) << beta;
  }
  EXPECT_EQ(GeneralisedMean(0, 0.8, -1), 0);
}

TEST(Surrogates, HaveTheirDegrees) {
  for (const auto& [people, degree] : {std::pair(200U, 7U), {10, 9}, {11, 6}, {6, 2}, {1, 0}}) {
    const Distribution degrees = DegreesOf(RandomRegular(people, degree, 1).value());
    EXPECT_THAT(degrees.Shares(), ElementsAre(FieldsAre(degree, 1)));
  }
  EXPECT_FALSE(RandomRegular(5, 3, 1).ok() || ErdosRenyi(5, 5, 1).ok());
  EXPECT_NEAR(ValueOf(DegreesOf(ErdosRenyi(2'000, 10, 1).value()).Mean()), 10, 0.3);
  EXPECT_EQ(ErdosRenyi(6, 5, 1)->friendships(), 15);
}

// Links as "parent>child", each a second after the last.
Reshares Shared(const std::vector<std::string>& links) {
  EventLog events;
  for (const std::string_view link : links) {
    events.Add({.timed = true,
                .stamp = {Time(std::chrono::seconds(events.size())), 1},
                .id = link.substr(0, link.find('>')),
                .other = link.substr(link.find('>') + 1)});
  }
  return Reshares::Of(std::move(events));
}

TEST(Cascades, GiveThePublishedShapes) {
  const auto shape = [](int size, int depth, int breadth, double virality) {
    return FieldsAre(size, depth, breadth, testing::DoubleNear(virality, 1e-6));
  };
  const Reshares reshares = Shared(
      {"0>1", "0>2", "1>3", "1>4", "3>5", "2>5", "5>0", "4>4", "a>b", "a>c", "a>d", "a>e", "a>f"});
  EXPECT_EQ(reshares.ignored, 3);
  EXPECT_THAT(ShapesOf(reshares.cascades[0]),
              ElementsAre(shape(6, 3, 2, 2.066667), shape(6, 1, 5, 1.666667)));
  EXPECT_THAT(ShapesOf({{{7}}}), ElementsAre(shape(1, 0, 1, 0)));

  std::vector<std::string> chain(99'999);
  for (std::size_t i = 0; i < chain.size(); ++i) chain[i] = fmt::format("{}>{}", i, i + 1);
  EXPECT_THAT(ShapesOf(Shared(chain).cascades[0]),
              ElementsAre(shape(100'000, 99'999, 1, 100'001 / 3.0)));
}

TEST(Cascades, GiveThePublishedPeaks) {
  std::vector<std::uint32_t> counts = {0, 5, 40, 12, 3, 0, 0, 0, 0, 0, 0, 2, 25, 25, 4};
  counts.resize(30);
  counts[22] = 9;
  EXPECT_THAT(PeaksOf(counts), ElementsAre(2, 12));
  counts = {30, 20, 20, 20, 20, 20, 20, 20, 20, 35};
  counts.resize(40);
  EXPECT_THAT(PeaksOf(counts), ElementsAre(9));
}

TEST(Cascades, ModerateOutbreaksRecurMost) {
  constexpr int kRuns = 200;
  const FriendLists lists = ErdosRenyi(2'000, 10, 1).value();
  for (const auto& [chance, expected] :
       {std::pair(0.03, 0.0), {0.08, 0.14}, {0.12, 1.5}, {0.2, 1.0}}) {
    double peaks = 0;
    for (int run = 0; run < kRuns; ++run)
      peaks += static_cast<double>(PeaksOf(SimulateContagion(lists, chance, run)).size());
    EXPECT_NEAR(peaks / kRuns, expected, 0.3) << chance;
  }
}

}  // namespace
}  // namespace kith
