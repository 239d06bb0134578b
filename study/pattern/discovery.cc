#include "study/pattern/discovery.h"

#include <map>

#include <fmt/format.h>

#include "base/log.h"
#include "base/parallel.h"
#include "study/pattern/feature_sets.h"
#include "study/pattern/reduction.h"
#include "study/pattern/shuffle.h"

namespace kith {
namespace {

constexpr std::size_t kMostClustersTried = 12;

// The quadratic steps look at so many of the sample.
constexpr std::size_t kEntropyEgos = 1'000;
constexpr std::size_t kAffinityEgos = 1'000;
constexpr std::size_t kGapEgos = 400;  // each of its 100 references is clustered too

// Counts are tried up to this one. Beyond the square root of their number, points make clusters of
// a few each, whatever their shape.
std::size_t MostClusters(const Points& points) {
  const auto root = static_cast<std::size_t>(std::sqrt(points.size()));
  return std::min({kMostClustersTried, root, points.Distinct().size()});
}

void Judge(const Points& features, Discovery::FeatureSet& set) {
  set.entropy = DistanceEntropy(features.First(kEntropyEgos));
  set.representation_entropy = RepresentationEntropy(features);
  const Points points = Projection(features)(features);
  const std::vector<Clusters> ways = ByWard(points, MostClusters(points));
  const Clusters& broad = ways[CountBySilhouette(Silhouettes(points, ways)) - 1];
  const Points centres = MeansOf(points, SplitClearParts(points, broad, ByWard));
  const Clusters clusters = NearestOf(points, centres);
  set.clusters = centres.size();
  set.silhouette = Silhouette(points, clusters);
  set.clarity = Clarity(points, clusters);
}

class Discoverer {
 public:
  Discoverer(const State& state, const DiscoveryOptions& options)
      : state_(state), options_(options) {}

  absl::StatusOr<Discovery> Run() && {
    KITH_RETURN_IF_ERROR(Sample());
    Measure();
    const Bounds bounds(features_);
    const Points scaled = ScaledTo(bounds, features_);
    KITH_RETURN_IF_ERROR(ChooseFeatures(scaled));

    ShowProgress("clustering");
    const Points chosen = scaled.OnAxes(found_.feature_sets[found_.chosen_set].features);
    const Projection projection(chosen);
    found_.variance_shares = projection.shares;
    const Points points = projection(chosen);
    if (options_.method == ClusterMethod::kRule) {
      Clusters clusters(patterns_.begin(), patterns_.end());
      RenumberBySize(clusters);
      Describe(points, clusters, MeansOf(points, clusters));
      return std::move(found_);
    }

    const Points all_centres = FindCentres(points);
    Clusters clusters = NearestOf(points, all_centres);
    Points centres(0, points.dimensions());
    for (const std::size_t old : RenumberBySize(clusters)) centres.Add(all_centres[old]);
    Describe(points, clusters, centres);
    KITH_ASSIGN_OR_RETURN(found_.model, PatternModel::From(AsMessage(bounds, projection, centres)));
    for (std::size_t i = 0; i < centres.size(); ++i)
      found_.clusters[i].name = found_.model->names()[i];
    return std::move(found_);
  }

 private:
  absl::Status Sample() {
    const Graph& graph = state_.graph();
    for (ProfileId id = 0; id < state_.names().size(); ++id) {
      if (state_.facts().Consents(id) && graph.lists().degree(id) >= kFewestFriends &&
          !graph.TooLarge(id)) {
        found_.egos.push_back(id);
      }
    }
    found_.eligible = found_.egos.size();
    if (found_.eligible < kFewestEgos) {
      return BadInput(
          "too few egos: discovery needs {} profiles that consent and have {} friends or more, and "
          "there are {}",
          kFewestEgos, kFewestFriends, found_.eligible);
    }
    ShuffleByName(state_.names(), found_.egos);
    found_.egos.resize(std::min(found_.eligible, options_.sample));
    return absl::OkStatus();
  }

  void Measure() {
    ShowProgress(fmt::format("measuring {} egos", found_.egos.size()));
    const EgoMeasurer measure(state_, !options_.live);
    features_ = Points(found_.egos.size(), kEgoFeatureNames.size());
    ParallelFor(features_.size(), 8, [&](std::size_t i) {
      // Scaling would blow the rounding errors of a constant feature up to its whole range.
      std::ranges::transform(measure(found_.egos[i]), features_[i].begin(),
                             [](double value) { return static_cast<float>(value); });
    });
    for (const ProfileId id : found_.egos) {
      patterns_.push_back(PatternOf(CircleShape::Of(state_.graph().circle(id))));
    }
  }

  absl::Status ChooseFeatures(const Points& scaled) {
    ShowProgress("choosing features");
    std::vector<Discovery::FeatureSet>& sets = found_.feature_sets;
    for (const std::string& name : options_.features.empty() ? UsualFeatureSets(options_.live)
                                                             : std::vector{options_.features}) {
      KITH_ASSIGN_OR_RETURN(std::vector<std::size_t> features,
                            ParseFeatureSet(name, options_.live));
      if (features.empty()) features = SelectBySimilarity(scaled);
      if (features.empty()) features = {kEgoNeighbours};  // all are constant
      sets.push_back({name, std::move(features)});
    }
    ParallelFor(sets.size(), 1,
                [&](std::size_t i) { Judge(scaled.OnAxes(sets[i].features), sets[i]); });
    found_.chosen_set =
        std::ranges::max_element(sets, {}, &Discovery::FeatureSet::clarity) - sets.begin();
    return absl::OkStatus();
  }

  Points FindCentres(const Points& points) {
    const ClusterMethod method = options_.method;
    if (method == ClusterMethod::kAffinity) return AffinityExemplars(points.First(kAffinityEgos));
    const Clusterer cluster = method == ClusterMethod::kWard ? ByWard : ByKMeans;
    if (const std::size_t k = options_.clusters; k > 0) {
      return MeansOf(points,
                     method == ClusterMethod::kWard ? WardTree(points).Cut(k) : KMeans(points, k));
    }
    const std::size_t most = MostClusters(points);
    const std::vector<Clusters> ways = cluster(points, most);
    const std::vector<double> silhouettes = Silhouettes(points, ways);
    const std::vector<Gap> gaps = MeasureGaps(points.First(kGapEgos), cluster, most);
    for (std::size_t i = 0; i < most; ++i) found_.counts.push_back({silhouettes[i], gaps[i]});
    const std::size_t knee = FindKnee(WardTree(points.First(kSilhouettePoints)).Heights()).clusters;
    found_.proposals = {CountBySilhouette(silhouettes), std::min(knee, most), CountByGap(gaps)};
    const auto rule = static_cast<std::size_t>(options_.count_by.value_or(CountRule::kSilhouette));
    const Clusters& proposed = ways[found_.proposals[rule] - 1];
    return MeansOf(points,
                   options_.count_by ? proposed : SplitClearParts(points, proposed, cluster));
  }

  // Returns the old number of each cluster that is not empty.
  static std::vector<std::size_t> RenumberBySize(Clusters& clusters) {
    std::map<std::size_t, std::size_t> sizes;
    for (const std::size_t cluster : clusters) ++sizes[cluster];
    std::vector<std::size_t> order;
    for (const auto& entry : sizes) order.push_back(entry.first);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t old) { return sizes[old]; });
    for (std::size_t& cluster : clusters)
      cluster = std::ranges::find(order, cluster) - order.begin();
    return order;
  }

  void Describe(const Points& points, const Clusters& clusters, const Points& centres) {
    found_.silhouette = Silhouette(points, clusters);
    const Points means = MeansOf(features_, clusters);
    for (std::size_t number = 0; number < centres.size(); ++number) {
      std::array<std::vector<std::size_t>, v1::PatternVerdict::Pattern_ARRAYSIZE> by_pattern;
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (clusters[i] == number) by_pattern[patterns_[i]].push_back(i);
      }
      const std::vector<std::size_t>& agreeing =
          *std::ranges::max_element(by_pattern, {}, std::ranges::size);
      const std::size_t typical = std::ranges::min(
          agreeing, {}, [&](std::size_t i) { return SquaredDistance(points[i], centres[number]); });
      found_.clusters.push_back(
          {.name = v1::PatternVerdict::Pattern_Name(patterns_[typical]),
           .pattern = patterns_[typical],
           .egos = static_cast<std::size_t>(std::ranges::count(clusters, number)),
           .agreeing = agreeing.size(),
           .typical = found_.egos[typical]});
      std::ranges::copy(means[number], found_.clusters.back().means.begin());
    }
  }

  v1::PatternModel AsMessage(const Bounds& bounds, const Projection& projection,
                             const Points& centres) const {
    v1::PatternModel message;
    message.set_fitted_on(
        fmt::format("{} egos, in a graph of {}", found_.egos.size(), state_.DescribeTies()));
    for (std::size_t axis = 0;
         const std::size_t index : found_.feature_sets[found_.chosen_set].features) {
      v1::PatternModel::Feature& feature = *message.add_features();
      feature.set_name(std::string(kEgoFeatureNames[index]));
      feature.set_min(bounds.min[index]);
      feature.set_max(bounds.max[index]);
      feature.set_mean(projection.mean[axis]);
      for (const double loading : projection.loadings[axis++]) feature.add_loadings(loading);
    }
    for (std::size_t i = 0; i < centres.size(); ++i) {
      v1::PatternModel::Cluster& cluster = *message.add_clusters();
      cluster.set_pattern(found_.clusters[i].pattern);
      for (const double place : centres[i]) cluster.add_centre(place);
    }
    return message;
  }

  const State& state_;
  const DiscoveryOptions& options_;
  Discovery found_;
  Points features_{0, 0};          // of each sampled ego
  std::vector<Pattern> patterns_;  // the same, by the default rule
};

}  // namespace

absl::Status Check(const DiscoveryOptions& options) {
  const bool takes_count =
      options.method == ClusterMethod::kWard || options.method == ClusterMethod::kKMeans;
  if (!takes_count && (options.clusters > 0 || options.count_by)) {
    return WrongCall("--clusters and --count-by are for the methods ward and kmeans");
  }
  return options.features.empty() ? absl::OkStatus()
                                  : ParseFeatureSet(options.features, options.live).status();
}

absl::StatusOr<Discovery> Discover(const State& state, const DiscoveryOptions& options) {
  return Discoverer(state, options).Run();
}

}  // namespace kith
