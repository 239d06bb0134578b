#include <numeric>
#include <set>

#include <gmock/gmock.h>

#include "infer/fit.h"
#include "infer/household/grouping.h"
#include "infer/household/links.h"
#include "infer/household/place.h"
#include "study/dice.h"
#include "study/household/agreement.h"
#include "study/town.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

// Profiles 0, 1, 2 and so on, with no friends.
class Table {
 public:
  Table(ProfileId size, absl::FunctionRef<std::vector<Attribute>(ProfileId)> row) {
    lists_.Resize(size);
    for (ProfileId id = 0; id < size; ++id) {
      Profile profile;
      profile.attributes = row(id);
      std::ranges::sort(profile.attributes);
      population_.traits.push_back(Traits::Of(profile));
      population_.name_hashes.push_back(StableHash(std::to_string(id)));
    }
  }

  Scene scene() const { return {population_, lists_}; }
  HouseholdScorer Fit(const AttributeTypes& types = {}) const { return {scene(), types, false}; }
  double Probability(const HouseholdScorer& scorer, ProfileId a, ProfileId b) const {
    return scorer.Probability(scorer.roster().Compare(scene(), a, b));
  }

 private:
  Population population_;
  FriendLists lists_;
};

std::string Word(std::uint64_t number) {
  std::string word = fmt::format("{:x}", StableHash(std::to_string(number)));
  for (char& letter : word) letter = static_cast<char>('a' + letter % 26);
  return word;
}

TEST(Grouping, DoesNotChain) {
  EXPECT_THAT(
      GroupByAverageLink({0, 0, 0}, std::vector<ScoredPair>{{0, 1, 0.9}, {1, 2, 0.6}, {0, 2, 0.1}}),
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
      const auto size = [&](std::uint32_t group) { return std::ranges::count(groups, group); };
      std::map<std::pair<std::uint32_t, std::uint32_t>, double> means;
      std::set<std::pair<std::uint32_t, std::uint32_t>> strong;
      for (const auto [a, b, probability] : pairs) {
        if (groups[a] == groups[b]) continue;
        means[std::minmax(groups[a], groups[b])] +=
            probability / static_cast<double>(size(groups[a]) * size(groups[b]));
        if (probability >= 0.5) strong.insert(std::minmax(groups[a], groups[b]));
      }
      std::erase_if(means, [&](const auto& entry) {
        const auto [both, mean] = entry;
        return !strong.contains(both) || mean < BarToMerge(size(both.first), size(both.second));
      });
      if (means.empty()) break;
      const auto best =
          std::ranges::max_element(means, {}, [](const auto& entry) { return entry.second; });
      std::ranges::replace(groups, best->first.second, best->first.first);
    }
    ASSERT_EQ(GroupByAverageLink(std::vector<std::uint64_t>(kSize), pairs), groups)
        << "seed " << seed;
  }
}

TEST(Grouping, DeclaredHouseholdsTakeInOthersButNeverMeet) {
  const std::vector<ScoredPair> pairs = {
      {0, 2, 0.99}, {1, 2, 0.99}, {0, 3, 0.9}, {1, 3, 0.8}, {2, 3, 0.7}};
  EXPECT_THAT(GroupByAverageLink({7, 7, 8, 0}, pairs), ElementsAre(0, 0, 2, 0));
}

TEST(Blocks, ACrowdMakesNoMates) {
  Blocks blocks(3);
  ProfileSet moved;
  const auto assign = [&](ProfileId id, const std::vector<std::uint64_t>& keys) {
    blocks.Assign({&id, 1}, {&keys, 1}, moved);
    ProfileSet mates;
    blocks.AddMates(0, mates);
    return std::vector(mates.begin(), mates.end());
  };
  assign(0, {7});
  assign(1, {7});
  EXPECT_THAT(assign(2, {7}), UnorderedElementsAre(0, 1, 2));
  EXPECT_TRUE(moved.empty());
  EXPECT_THAT(assign(3, {7}), ElementsAre());
  EXPECT_EQ(moved.size(), 3);
  EXPECT_THAT(assign(1, {}), UnorderedElementsAre(0, 2, 3));
}

TEST(Spelling, NearMatchesPassTheSketch) {
  const std::vector<std::pair<std::string_view, std::string_view>> near = {
      {"smith", "smyth"},
      {"smith", "smiht"},
      {"johnson", "jonson"},
      {"müller", "muller"},
      {"o'brien", "obrien"},
      {"de la cruz", "delacruz"},
      {"иванова", "иванов"},
      {"12 high street", "12 high st."},
      {"4 north oak road", "4 n oak rd"},
      {"+1 (555) 010-2", "1 555 0102"}};
  for (const auto& [a, b] : near) {
    EXPECT_TRUE(AreNear(a, b) && AreNear(b, a)) << a;
    EXPECT_TRUE(Sketch::Of(a).MayBeNear(Sketch::Of(b)) && Sketch::Of(b).MayBeNear(Sketch::Of(a)))
        << a;
  }
  const std::vector<std::pair<std::string_view, std::string_view>> apart = {
      {"li", "lu"},
      {"王伟", "王伪"},
      {"male", "female"},
      {"12 high street", "13 high street"},
      {"12 oak street", "12 elm street"},
      {"al", "alexander"},
      {"!!", "##"}};
  for (const auto& [a, b] : apart) EXPECT_FALSE(AreNear(a, b)) << a;
  EXPECT_EQ(SpellingKey("12 high street"), SpellingKey("12, high st."));
}

TEST(Place, IsMeasuredAlongTheGreatCircle) {
  EXPECT_NEAR(Kilometres({0, 0}, {0, 10}), 1111.949266, 1e-6);
  EXPECT_NEAR(Kilometres({0, 179.5}, {0, -179.5}), 111.194927, 1e-6);
  EXPECT_FALSE(Place::Parse("91, 0"));
  EXPECT_FALSE(Place::Parse("nan, 0"));
}

TEST(Columns, TakeTheirTypesFromTheirValues) {
  const Table table(100, [](ProfileId id) -> std::vector<Attribute> {
    return {{"a", id == 5 ? "heavy" : fmt::format("{},5", id)},
            {"b", fmt::format("0{}/{}/2020", 1 + id % 9, 1 + id % 28)},
            {"c", fmt::format("(45.{}, -4.2)", id)},
            {"d", fmt::format("0{}", 100 + id)},
            {"e", fmt::format("{} High Street", id)},
            {"f", std::to_string(id)},
            {"g", "x"},
            {"h", id % 2 == 0 ? "N/A" : "-"}};
  });
  const HouseholdScorer scorer =
      table.Fit({{"f", AttributeType::kCategory}, {"g", AttributeType::kIgnored}});
  std::vector<std::string> types;
  for (const Column& column : scorer.roster().columns()) {
    types.push_back(fmt::format("{} {} {}", column.name(), NameOf(column.type()), column.known()));
  }
  EXPECT_THAT(types, UnorderedElementsAre("a number 99", "b date 100", "c place 100",
                                          "d category 100", "e category 100", "f category 100"));
}

TEST(Weights, NearbyPlacesAndMistypedAddressesCount) {
  const auto home = [](ProfileId id) { return id / 2; };
  const Table by_place(2'000, [&](ProfileId id) -> std::vector<Attribute> {
    Dice dice(home(id));
    const double latitude = 45 + dice.Uniform() + 1e-4 * (id % 2);
    return {{"x", fmt::format("{:.5f} {:.5f}", latitude, 4 + dice.Uniform())},
            {"y", Word(home(id) % 200)}};
  });
  const Table by_address(2'000, [&](ProfileId id) -> std::vector<Attribute> {
    return {{"x", fmt::format("7 {} {}", Word(home(id)), id % 6 == 0 ? "Rd" : "Road")},
            {"y", Word(home(id) % 200)}};
  });
  for (const Table* table : {&by_place, &by_address}) {
    const HouseholdScorer scorer = table->Fit();
    EXPECT_THAT(scorer.roster().Candidates(table->scene(), 0), testing::Contains(1));
    EXPECT_GT(table->Probability(scorer, 0, 1), 0.9);
    EXPECT_LT(table->Probability(scorer, 0, 400), 0.5);  // the same surname
  }
}

TEST(Weights, ColumnsThatSayTheSameCountOnce) {
  const Table table(3'000, [](ProfileId id) -> std::vector<Attribute> {
    return {{"postcode", Word(id / 30)},
            {"quarter", Word(id / 30 + 500)},
            {"city", Word(id / 150 + 900)}};
  });
  EXPECT_LT(table.Probability(table.Fit(), 0, 1), 0.2);
}

TEST(Weights, ARareFirstNameAloneMakesNoHousehold) {
  const Table table(1'000, [](ProfileId id) -> std::vector<Attribute> {
    return {{"first_name", Word(id < 200 ? 100 + id / 2 : id % 10)}};
  });
  EXPECT_LT(table.Probability(table.Fit(), 0, 1), 0.5);
}

TEST(Weights, AFewHouseholdsAreNotDrownedByCoincidences) {
  const Table table(500, [](ProfileId id) -> std::vector<Attribute> {
    const ProfileId home = std::max(id, 1U);
    return {{"surname", Word(home)},
            {"address", Word(1'000 + home)},
            {"score", std::to_string(id * 77 % 500)}};
  });
  EXPECT_GT(table.Probability(table.Fit(), 0, 1), 0.9);
}

TEST(Candidates, StayFewInACityWithAPlaceholder) {
  constexpr ProfileId kCity = 20'000;
  // Neither value is rare, and together they are.
  const Table table(kCity, [](ProfileId id) -> std::vector<Attribute> {
    return {{"city", "Lyon"},
            {"phone", "000"},
            {"surname", Word(id / 2 % 100)},
            {"street", Word(100 + id / 200)}};
  });
  const HouseholdScorer scorer = table.Fit();
  for (ProfileId id = 0; id < kCity; id += 97) {
    EXPECT_THAT(scorer.roster().Candidates(table.scene(), id), ElementsAre(id ^ 1));
  }
}

TEST(Links, KeptByDeltaEqualThoseScoredAfresh) {
  State state({}, kTownStart);
  HouseholdLinks links(state);
  ProfileSet affected;
  const auto step = [&] { state.Step([&](const StepChanges& changes) { links.Notice(changes); }); };
  std::optional<FitInput> input;
  std::size_t compared = 0, fits = 0;
  const auto check = [&](const std::vector<ProfileId>& noticed) {
    links.Refresh(noticed, affected);
    const Scene scene = links.scene();
    const HouseholdScorer& scorer = *links.scorer();
    const Roster afresh(scene, {scorer.roster().columns().begin(), scorer.roster().columns().end()},
                        false);
    for (ProfileId id = 0; id < scene.population.size(); id += 7) {
      const std::vector<Link> expected = scorer.Links(scene, id, afresh.Candidates(scene, id));
      ASSERT_EQ(links[id].size(), expected.size());
      for (const auto [other, probability] : expected)
        ASSERT_EQ(links.Between(other, id), probability);
      compared += expected.size();
    }
  };
  SimulateTown({.people = 300, .days = 60, .seed = 4}, [&](const Event& event) {
    state.Apply(event);
    if (event.stamp.position % 500 != 0) return;
    step();
    if (links.scorer()) check({links.noticed().begin(), links.noticed().end()});
    // As in the service, the copy for a fit is made over several steps.
    if (!input) {
      links.BeginFit();
      input.emplace(state.graph().lists(), &links.population());
    } else if (const Stopwatch stopwatch = SteadyTime; input->Continue(Slice(stopwatch, {}))) {
      links.Adopt((*std::exchange(input, std::nullopt)).Compute({}).households);
      check(std::views::iota(0U, state.names().size()) | std::ranges::to<std::vector>());
      ++fits;
    }
  });
  EXPECT_GT(compared, 500);
  EXPECT_GT(fits, 1);
}

TEST(Even, GivesThePublishedValuesOnHome) {
  const State home = StateOf(kHome);
  const auto spectrum = LeadingEigenpairs(home.graph().lists(), 8, 1 << 30).value();
  const ProfileId u = home.names().Find("0");
  const ProfileId v = home.names().Find("2");
  const auto three = WholeGroups(spectrum, 3);
  EXPECT_NEAR(EvenSimilarity(three, 8)(u, v), 0.849327, 1e-6);
  EXPECT_NEAR(EvenSimilarity(three, 8).Cosine(u, v).value_or(0), 0.440780, 1e-6);
  EXPECT_NEAR(EvenSimilarity(three, 8, [](double x) { return std::abs(x); })(u, v), 0.218209, 1e-6);
  EXPECT_NEAR(EvenSimilarity(three, 8,
                             [&](double x) { return std::cosh(x / spectrum[0].value) - 1; })(u, v),
              0.043009, 1e-6);
  EXPECT_NEAR(EvenSimilarity(spectrum, 8)(u, v), 1, 1e-6);  // their common friend
  EXPECT_EQ(WholeGroups(spectrum, 5).size(), 4);            // -1 comes twice
  EXPECT_FALSE(EvenSimilarity(three, 9).Cosine(u, 8));
  EXPECT_FALSE(EvenSimilarity(three, 8).Cosine(u, 9));
}

TEST(Agreement, GivesThePublishedAucsOnHome) {
  const State home = StateOf(kHome);
  const std::array households = {0, 0, 0, 1, 1, 2, 3, 3};
  const auto auc = [&](auto feature) {
    std::array<std::vector<double>, 2> scores;
    for (int a = 0; a < 8; ++a) {
      for (int b = 0; b < a; ++b) {
        scores[households[a] == households[b] ? 0 : 1].push_back(std::invoke(
            feature, Overlap::Of(home.graph().lists(), home.names().Find(std::to_string(a)),
                                 home.names().Find(std::to_string(b)))));
      }
    }
    return Auc(scores[0], scores[1]);
  };
  EXPECT_NEAR(auc(&Overlap::common), 0.769565, 1e-6);
  EXPECT_NEAR(auc(&Overlap::Jaccard), 0.852174, 1e-6);
}

TEST(Agreement, CountsPairsAndProfiles) {
  Agreement agreement;  // truly {0,1,2} {3}; guessed {0,1} {2,3}; 4 has no label
  agreement.Add({1, 1, 1, 2, 0}, {5, 5, 6, 6, 5}, std::array<ProfileId, 4>{0, 1, 2, 3});
  EXPECT_DOUBLE_EQ(agreement.Precision(), 1.0 / 2);
  EXPECT_DOUBLE_EQ(agreement.Recall(), 1.0 / 3);
  EXPECT_DOUBLE_EQ(agreement.F1(), 0.4);
  EXPECT_DOUBLE_EQ(agreement.BCubedF1(), 2 * (3.0 / 4) * (2.0 / 3) / (3.0 / 4 + 2.0 / 3));
}

}  // namespace
}  // namespace kith
