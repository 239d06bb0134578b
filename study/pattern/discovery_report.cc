#include "study/pattern/discovery_report.h"

#include <numeric>

#include <fmt/format.h>

#include "base/parallel.h"
#include "study/pattern/closure.h"
#include "study/pattern/ego_drawing.h"

namespace kith {
namespace {

// The closure chain is fitted to this many of the sample.
constexpr std::size_t kClosureEgos = 200;

constexpr std::array<std::string_view, v1::PatternVerdict::Pattern_ARRAYSIZE> kMeanings = {
    "fewer than three friends",
    "all friends are tied",
    "friends are strangers to each other",
    "many friends, in many cliques",
    "holds together without the ego",
    "few friends, well tied",
    "many friends, well tied",
    "a star with a few triangles",
    "the ego alone bridges its groups"};

constexpr std::string_view kDiscoveryHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kith: kinds of neighbourhood</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem; }
.clusters { display: grid; grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr)); gap: 1rem; }
figure { margin: 0; padding: .8rem; border: 1px solid #8885; border-radius: 8px; }
h3, figure p { margin: .3rem 0; font-size: 1em; overflow-wrap: anywhere; }
small { opacity: .75; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884; }
tr > :first-child { text-align: left; }
</style>
<h1>Kinds of neighbourhood</h1>
)";

using Row = std::vector<std::string>;

std::string Table(std::span<const Row> rows) {
  std::string html =
      fmt::format("<div class=\"table\"><table>\n<tr><th>{}\n", fmt::join(rows[0], "<th>"));
  for (const Row& row : rows.subspan(1))
    html += fmt::format("<tr><td>{}\n", fmt::join(row, "<td>"));
  return html + "</table></div>\n";
}

std::string Fixed(double number) { return fmt::format("{:.3f}", number); }

std::string Percent(std::size_t part, std::size_t whole) {
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string Numbers(std::vector<std::size_t> features) {
  for (std::size_t& feature : features) ++feature;
  return fmt::to_string(fmt::join(features, ", "));
}

std::string HowCounted(const Discovery& found, const DiscoveryOptions& options) {
  if (found.clusters.size() == 1 && found.variance_shares[0] == 0) {
    return "The egos are all alike in these features.";
  }
  if (options.method == ClusterMethod::kRule) return "These are the named patterns.";
  if (options.clusters > 0) return fmt::format("--clusters asked for {}.", options.clusters);
  if (found.counts.empty()) return "The method sets their number.";
  std::string choice = "The silhouette's was taken";
  if (options.count_by) {
    choice = fmt::format("--count-by took {}",
                         kCountRuleNames[static_cast<std::size_t>(*options.count_by)]);
  } else if (found.clusters.size() > found.proposals[0]) {
    choice += ", and clusters with clear parts were split";
  }
  return fmt::format("The silhouette proposed {}, the L-method {} and the gap statistic {}. {}.",
                     found.proposals[0], found.proposals[1], found.proposals[2], choice);
}

// What was chosen, as labelled sentences.
std::vector<std::pair<std::string_view, std::string>> ChoicesMade(const Discovery& found,
                                                                  const DiscoveryOptions& options) {
  const Discovery::FeatureSet& set = found.feature_sets[found.chosen_set];
  const std::vector<double>& shares = found.variance_shares;
  return {
      {"Egos",
       fmt::format("{} of the {} with three friends or more.", found.egos.size(), found.eligible)},
      {"Features",
       fmt::format("{}{}.", Numbers(set.features),
                   options.features.empty() ? fmt::format(" ({}), the clearest of {} sets",
                                                          set.name, found.feature_sets.size())
                                            : "")},
      {"Components", fmt::format("{}, with {:.0f}% of the variance.", shares.size(),
                                 100 * std::accumulate(shares.begin(), shares.end(), 0.0))},
      {"Clusters", fmt::format("{}, by {}. {}", found.clusters.size(),
                               kClusterMethodNames[static_cast<std::size_t>(options.method)],
                               HowCounted(found, options))},
      {"Silhouette",
       fmt::format("{:.3f}{}", found.silhouette,
                   found.silhouette < kFairSilhouette && found.clusters.size() > 1
                       ? ". Below 0.5, clusters are regions of one cloud more than separate kinds."
                       : "")}};
}

std::string ClusterFigure(const State& state, const Discovery& found,
                          const Discovery::Cluster& cluster) {
  const CircleShape shape = CircleShape::Of(state.graph().circle(cluster.typical));
  const EgoLayout layout(state, cluster.typical);
  return fmt::format(
      "<figure id=\"{0}\">{1}\n<figcaption><h3>{0}</h3>\n<p>{2} egos, {3} of all. Nearest pattern: "
      "<b>{4}</b> ({5}), which {6} of them have.\n"
      "<p><small>This one has {7} friends{8}, and {9} ties among "
      "them.</small></figcaption></figure>\n",
      cluster.name, AsSvg(layout), cluster.egos, Percent(cluster.egos, found.egos.size()),
      v1::PatternVerdict::Pattern_Name(cluster.pattern), kMeanings[cluster.pattern],
      Percent(cluster.agreeing, cluster.egos), shape.friends,
      std::ssize(layout.friends) < shape.friends
          ? fmt::format(" ({} are drawn)", layout.friends.size())
          : "",
      shape.ties);
}

std::string MeansSection(const Discovery& found, bool live) {
  std::vector<Row> rows = {{"Feature"}};
  for (const Discovery::Cluster& cluster : found.clusters) rows[0].push_back(cluster.name);
  for (std::size_t feature = 0; feature < kEgoFeatureNames.size(); ++feature) {
    if (live && !IsOneHop(static_cast<EgoFeature>(feature))) continue;
    Row& row =
        rows.emplace_back(Row{fmt::format("{}. {}", feature + 1, kEgoFeatureNames[feature])});
    for (const Discovery::Cluster& cluster : found.clusters) {
      row.push_back(
          fmt::format("{:.{}f}", cluster.means[feature], feature < kEgoNeighbours ? 3 : 1));
    }
  }
  return "<h2>Mean features</h2>\n" + Table(rows);
}

std::string FeatureSetsSection(const Discovery& found) {
  std::vector<Row> rows = {
      {"Features", "Entropy", "Representation entropy", "Clusters", "Silhouette", "Clarity"}};
  for (const Discovery::FeatureSet& set : found.feature_sets) {
    rows.push_back({(found.feature_sets.size() > 1 ? set.name + ": " : "") + Numbers(set.features),
                    Fixed(set.entropy), Fixed(set.representation_entropy),
                    fmt::to_string(set.clusters), Fixed(set.silhouette), Fixed(set.clarity)});
  }
  return "<h2>Feature sets</h2>\n<p>Lower entropy means clearer clusters. Higher representation "
         "entropy means less redundancy. Clusters are by Ward's method. Clarity sums "
         "their own silhouettes, in so far as each is above 0.5.\n" +
         Table(rows);
}

std::string CountsSection(const Discovery& found) {
  if (found.counts.size() < 2) return "";
  std::vector<Row> rows = {{"Clusters", "Silhouette", "Gap", "Its error"}};
  for (const auto& [silhouette, gap] : found.counts) {
    rows.push_back(
        {fmt::to_string(rows.size()), Fixed(silhouette), Fixed(gap.value), Fixed(gap.error)});
  }
  return "<h2>Numbers of clusters</h2>\n" + Table(rows);
}

std::string ClosureSection(const State& state, const Discovery& found) {
  constexpr int kNodes = 4;
  std::vector<SubgraphFrequencies> egos(std::min(kClosureEgos, found.egos.size()));
  ParallelFor(egos.size(), 8, [&](std::size_t i) {
    egos[i] = FrequenciesOf(CountSubgraphs(state.graph().circle(found.egos[i])));
  });
  std::erase_if(egos, [](const SubgraphFrequencies& ego) {
    return DensityOf(ego, kNodes) == 0 || DensityOf(ego, kNodes) == 1;
  });
  if (egos.empty()) return "";

  const double lambda = FitLambda(kNodes, egos);
  std::array<SubgraphFrequencies, 3> means{};
  for (const SubgraphFrequencies& ego : egos) {
    const double density = DensityOf(ego, kNodes);
    const std::array laws = {ego, Backbone(density),
                             ClosureLaw(kNodes, NuForDensity(kNodes, density, lambda), lambda)};
    for (std::size_t law = 0; law < laws.size(); ++law) {
      for (std::size_t i = 0; i < ego.size(); ++i)
        means[law][i] += laws[law][i] / static_cast<double>(egos.size());
    }
  }
  std::vector<Row> rows = {{"Four friends make", "Observed", "Ties at random", "With closure"}};
  for (std::size_t i = 0; i < kSubgraphClasses.size(); ++i) {
    if (kSubgraphClasses[i].nodes != kNodes) continue;
    rows.push_back({std::string(kSubgraphClasses[i].name), Fixed(means[0][i]), Fixed(means[1][i]),
                    Fixed(means[2][i])});
  }
  return fmt::format(
      "<h2>How circles close</h2>\n<p>Mean frequencies in {} circles that are neither empty nor "
      "complete, beside two models of the same density. In the second, each common friend adds "
      "&lambda; = {:.2f} to the rate at which a tie forms, where ties end at rate 1.\n{}",
      egos.size(), lambda, Table(rows));
}

}  // namespace

std::string SummaryOf(const Discovery& found, const DiscoveryOptions& options) {
  std::string text;
  for (const auto& [label, sentence] : ChoicesMade(found, options)) {
    text += fmt::format("{:<12}{}\n", label, sentence);
  }
  constexpr std::string_view kRow = "{:<26}{:>6}{:>9.1f}{:>12.2f}  {} ({})\n";
  text += fmt::format("\n{:<26}{:>6}{:>9}{:>12}  {}\n", "Cluster", "Egos", "Friends", "Clustering",
                      "Nearest pattern");
  for (const Discovery::Cluster& cluster : found.clusters) {
    text += fmt::format(kRow, cluster.name, cluster.egos, cluster.means[kEgoNeighbours],
                        cluster.means[kLocalTransitivity],
                        v1::PatternVerdict::Pattern_Name(cluster.pattern),
                        Percent(cluster.agreeing, cluster.egos));
  }
  return text;
}

std::string PageOf(const State& state, const Discovery& found, const DiscoveryOptions& options) {
  std::string html(kDiscoveryHead);
  html += "<ul>\n";
  for (const auto& [label, sentence] : ChoicesMade(found, options)) {
    html += fmt::format("<li><b>{}:</b> {}\n", label, sentence);
  }
  html +=
      "</ul>\n<h2>A typical ego of each cluster</h2>\n<p>The ego is orange. Its friends, and the "
      "ties among them, are blue.\n<div class=\"clusters\">\n";
  for (const Discovery::Cluster& cluster : found.clusters)
    html += ClusterFigure(state, found, cluster);
  return html + "</div>\n" + MeansSection(found, options.live) + FeatureSetsSection(found) +
         CountsSection(found) + ClosureSection(state, found) + "</html>\n";
}

}  // namespace kith
