// Finds the kinds of ego in a graph: features are scaled, selected and projected, and the points
// are clustered. The result depends on the graph and the options alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "infer/pattern/model.h"
#include "infer/pattern/pattern.h"
#include "study/pattern/cluster_count.h"

namespace kith {

inline constexpr std::size_t kFewestEgos = 5;

enum class ClusterMethod : std::uint8_t { kWard, kKMeans, kAffinity, kRule };
enum class CountRule : std::uint8_t { kSilhouette, kLMethod, kGap };

inline constexpr std::array<std::string_view, 4> kClusterMethodNames = {"ward", "kmeans",
                                                                        "affinity", "rule"};
inline constexpr std::array<std::string_view, 3> kCountRuleNames = {"silhouette", "l-method",
                                                                    "gap"};

struct DiscoveryOptions {
  // `fsfs`, or a list of features and sets of them. Empty compares the usual sets.
  std::string features{};
  bool live = false;
  // kRule fits no model: it describes and judges the eight named patterns in the same way.
  ClusterMethod method = ClusterMethod::kWard;
  // Unset, the silhouette chooses, and then each cluster that has clear parts is split.
  std::optional<CountRule> count_by{};
  std::size_t clusters = 0;  // 0 leaves that to `count_by`
  std::size_t sample = 5'000;
};

// Fails if the options name an unknown feature, or contradict each other.
absl::Status Check(const DiscoveryOptions& options);

struct Discovery {
  struct FeatureSet {
    std::string name;
    std::vector<std::size_t> features;
    double entropy = 0, representation_entropy = 0;
    // By the default method and count.
    std::size_t clusters = 1;
    double silhouette = 0, clarity = 0;
  };
  struct Count {
    double silhouette;
    Gap gap;
  };
  struct Cluster {
    std::string name;
    Pattern pattern{};  // the commonest by the default rule
    std::size_t egos = 0, agreeing = 0;
    ProfileId typical = kNobody;  // of those who agree, the nearest to the centre
    EgoFeatures means{};
  };

  std::size_t eligible = 0;
  std::vector<ProfileId> egos;  // the sample, in a random order
  std::vector<FeatureSet> feature_sets;
  std::size_t chosen_set = 0;
  std::vector<double> variance_shares;  // of the components that were kept
  // These two are for the methods that take a count, when there is a choice.
  std::vector<Count> counts;                                    // from 1
  std::array<std::size_t, kCountRuleNames.size()> proposals{};  // by CountRule
  std::vector<Cluster> clusters;                                // the largest first
  double silhouette = 0;                      // of the clusters as the model assigns them
  std::shared_ptr<const PatternModel> model;  // null for kRule
};

// Looks at profiles that consent, have three friends and are not too large. Fails with too few.
absl::StatusOr<Discovery> Discover(const State& state, const DiscoveryOptions& options);

}  // namespace kith
