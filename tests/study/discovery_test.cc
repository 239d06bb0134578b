#include "study/pattern/discovery.h"

#include <gmock/gmock.h>

#include "stream/engine/engine.h"
#include "study/dice.h"
#include "study/pattern/closure.h"
#include "study/pattern/reduction.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Numbers = std::vector<double>;

Points PointsOf(const std::vector<Numbers>& rows) {
  Points points(0, rows[0].size());
  for (const Numbers& row : rows) points.Add(row);
  return points;
}

Points Nine() {
  return PointsOf({{0, 0}, {0, 1}, {1, 0}, {5, 5}, {5, 6.5}, {7, 5}, {10, 0}, {11, 0}, {10, 3}});
}

Points ScaledKarate() {
  const State state = StateOf(kKarate);
  const EgoMeasurer measure(state, true);
  Points features(0, kEgoFeatureNames.size());
  for (ProfileId id = 0; id < state.names().size(); ++id) features.Add(measure(id));
  return ScaledTo(Bounds(features), features);
}

TEST(Reduction, GivesThePublishedValues) {
  const Points z = ScaledKarate();
  EXPECT_THAT(Projection(z).shares,
              Pointwise(DoubleNear(1e-6), Numbers{0.644446, 0.216365, 0.090014}));
  EXPECT_NEAR(Dissimilarity(Nine(), 0, 1), 6.040905, 1e-6);
  EXPECT_THAT(SelectBySimilarity(z), ElementsAre(0, 1, 4, 5, 7, 8, 9));
  EXPECT_NEAR(DistanceEntropy(z), 0.881866, 1e-6);
  EXPECT_NEAR(RepresentationEntropy(z), 1.512697, 1e-6);
  EXPECT_NEAR(DistanceEntropy(Nine()), 0.884434, 1e-6);
  EXPECT_NEAR(RepresentationEntropy(Nine()), 0.825492, 1e-6);
}

TEST(Clustering, GivesThePublishedValues) {
  const Points points = Nine();
  for (std::size_t k = 1; const double least : {209.777778, 75.208333, 12.166667, 6.0}) {
    EXPECT_NEAR(Scatter(points, KMeans(points, k++)), least, 1e-6);
  }
  const WardTree tree(points);
  EXPECT_THAT(tree.Heights(), Pointwise(DoubleNear(1e-6), Numbers{1, 1, 1.290994, 1.5, 2.466441,
                                                                  3.511885, 11.228684, 16.405453}));
  EXPECT_THAT(tree.Cut(3), ElementsAre(0, 0, 0, 1, 1, 1, 2, 2, 2));
  const Points exemplars = AffinityExemplars(points);
  EXPECT_THAT(Numbers(exemplars.data(), exemplars.data() + 2 * exemplars.size()),
              ElementsAre(0, 0, 5, 5, 10, 0));

  EXPECT_EQ(FindKnee(tree.Heights()).clusters, 3);
  EXPECT_NEAR(FindKnee(tree.Heights()).error, 0.272690, 1e-6);
  EXPECT_NEAR(Silhouette(points, tree.Cut(3)), 0.714032, 1e-6);
  const std::vector<Gap> gaps = MeasureGaps(points, ByWard, 4);
  for (std::size_t i = 0; const double gap : {-0.70, -0.67, 0.44, 0.47})
    EXPECT_NEAR(gaps[i++].value, gap, 0.2);
  EXPECT_EQ(CountByGap(gaps), 3);
}

TEST(Clustering, WardEqualsTheObviousVersion) {
  for (int seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    Points points(25, 3);
    std::generate_n(points.data(), 25 * 3, [&] { return dice.Uniform(); });
    const WardTree tree(points);
    // Each merge is the one that adds least to the scatter, by half its squared height.
    for (std::size_t k = points.size(); k > 1; --k) {
      const Clusters clusters = tree.Cut(k);
      double least = std::numeric_limits<double>::infinity();
      for (std::size_t b = 1; b < k; ++b) {
        for (std::size_t a = 0; a < b; ++a) {
          Clusters merged = clusters;
          for (std::size_t& cluster : merged)
            cluster = cluster == b ? a : cluster - (cluster > b ? 1 : 0);
          least = std::min(least, Scatter(points, merged));
        }
      }
      ASSERT_NEAR(Scatter(points, tree.Cut(k - 1)), least, 1e-9) << "seed " << seed;
      ASSERT_NEAR(std::pow(tree.Heights()[points.size() - k], 2) / 2,
                  least - Scatter(points, clusters), 1e-9);
    }
  }
}

TEST(Clustering, ARareKindIsSplitOffAndACloudIsNot) {
  Dice dice(1);
  Points points(0, 1);
  for (int i = 0; i < 200; ++i) points.Add(Numbers{dice.Uniform()});
  for (int i = 0; i < 12; ++i) points.Add(Numbers{(i < 6 ? 5 : 5.3) + dice.Uniform() / 100});
  const std::vector<Clusters> ways = ByWard(points, 6);
  ASSERT_EQ(CountBySilhouette(Silhouettes(points, ways)), 2);
  const Clusters split = SplitClearParts(points, ways[1], ByWard);
  EXPECT_EQ(std::ranges::max(split), 2);
  EXPECT_NE(split[200], split[211]);
}

TEST(Clustering, IdenticalPointsAreOneCluster) {
  const Points points = PointsOf(std::vector(7, Numbers{0.1, 0.7}));
  EXPECT_THAT(KMeans(points, 3), testing::Each(0));
  EXPECT_THAT(WardTree(points).Cut(3), testing::Each(0));
  EXPECT_EQ(AffinityExemplars(points).size(), 1);
  EXPECT_EQ(Silhouette(points, Clusters(7)), 0);
  EXPECT_EQ(DistanceEntropy(points), 0);
  EXPECT_EQ(RepresentationEntropy(points), 0);
  EXPECT_THAT(SelectBySimilarity(points), testing::IsEmpty());
  EXPECT_THAT(Projection(points).shares, ElementsAre(0));
}

TEST(Closure, GivesThePublishedValues) {
  const SubgraphFrequencies three = ClosureLaw(3, 0.5, 1);
  EXPECT_THAT(std::span(three).first(4),
              Pointwise(DoubleNear(1e-6), Numbers{0.275862, 0.413793, 0.206897, 0.103448}));
  const SubgraphFrequencies four = ClosureLaw(4, 0.5, 1);
  EXPECT_THAT(std::span(four).subspan(4),
              Pointwise(DoubleNear(1e-6),
                        Numbers{0.062845, 0.188535, 0.047515, 0.188154, 0.093203, 0.030835,
                                0.095793, 0.016276, 0.137183, 0.098585, 0.041077}));
  const SubgraphFrequencies unclosed = ClosureLaw(4, 0.25, 0);
  const SubgraphFrequencies random = Backbone(0.2);
  EXPECT_THAT(std::span(unclosed).subspan(4),
              Pointwise(DoubleNear(1e-12), Numbers(random.begin() + 4, random.end())));
  EXPECT_EQ(ClosureLaw(4, 0, 3)[4], 1);

  const State karate = StateOf(kKarate);
  const std::vector ego = {
      FrequenciesOf(CountSubgraphs(karate.graph().circle(karate.names().Find("0"))))};
  for (const auto& [nodes, nu, lambda] :
       {std::tuple(4, 0.152067, 0.607316), std::tuple(3, 0.163101, 0.679917)}) {
    EXPECT_NEAR(FitLambda(nodes, ego), lambda, 1e-4);
    EXPECT_NEAR(NuForDensity(nodes, DensityOf(ego[0], nodes), lambda), nu, 1e-4);
  }
  EXPECT_EQ(FitLambda(4, std::array{Backbone(0), Backbone(1)}), 0);
}

TEST(Discovery, TheModelGivesEachEgoTheClusterThatWasReported) {
  const State state = StateOf(kKarate);
  const EgoMeasurer measure(state, true);
  for (const ClusterMethod method :
       {ClusterMethod::kWard, ClusterMethod::kKMeans, ClusterMethod::kAffinity}) {
    const Discovery found = Discover(state, {.method = method}).value();
    const auto model = PatternModel::Parse(found.model->ToText()).value();
    std::vector<std::size_t> sizes(found.clusters.size());
    for (const ProfileId id : found.egos) {
      const Numbers distances = model->Distances(measure(id));
      ++sizes[std::ranges::min_element(distances) - distances.begin()];
    }
    EXPECT_GT(sizes.size(), 1);
    for (std::size_t i = 0; i < sizes.size(); ++i) EXPECT_EQ(sizes[i], found.clusters[i].egos);
  }
}

TEST(Discovery, ARestartKeepsClustersAndLosingTheModelWithdrawsThem) {
  const auto model = Discover(StateOf(kKarate), {.live = true, .clusters = 8}).value().model;
  const auto start = [](std::shared_ptr<const PatternModel> patterns,
                        const std::vector<Output>& past) {
    Engine engine(
        {.partners = false, .households = false, .models = {.patterns = std::move(patterns)}},
        Time());
    ApplyAll(engine, Friendships(kKarate));
    engine.Step(Time());
    Past before{.cause = Cause::kModel};
    for (const auto& [topic, key, value] : past)
      before.records.push_back({topic, key, value->SerializeAsString()});
    engine.Resume(std::move(before), Time());
    return engine.Publish({});
  };
  EXPECT_EQ(start(model, {}).size(), 34);
  EXPECT_THAT(start(model, start(model, {})), testing::IsEmpty());

  int verdicts = 0;
  for (const Output& output : start(nullptr, start(model, {}))) {
    if (output.topic == Topic::kChanges) {
      const auto& change = static_cast<const v1::Change&>(*output.value);
      EXPECT_NE(change.before(), change.after());
      EXPECT_EQ(change.cause(), v1::Change::model);
    } else {
      EXPECT_FALSE(static_cast<const v1::PatternVerdict&>(*output.value).has_cluster());
      ++verdicts;
    }
  }
  EXPECT_EQ(verdicts, 22);  // those with three friends
}

}  // namespace
}  // namespace kith
