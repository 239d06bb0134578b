#include <numeric>

#include "base/parallel.h"
#include "study/cascade/contagion.h"
#include "study/report/sections.h"

namespace kith {
namespace {

constexpr int kContagionRuns = 8;
constexpr std::array kTimesThreshold = {0.3, 0.8, 1.2, 2.0, 4.0};

void ReportShapes(const Reshares& reshares, Page& page, JsonObject& json) {
  Distribution sizes;
  Distribution depths;
  Distribution breadths;
  Curve virality;
  double total = 0;
  for (const Cascade& cascade : reshares.cascades) {
    for (const TreeShape& tree : ShapesOf(cascade)) {
      sizes.Add(tree.size);
      depths.Add(tree.depth);
      breadths.Add(tree.breadth);
      virality.push_back({static_cast<double>(tree.size), tree.virality});
      total += tree.virality;
    }
  }
  const Figure mean = Figure::Ratio(total, static_cast<double>(sizes.size()), "there is no tree");
  json.Count("trees", sizes.size())
      .Set("mean_structural_virality", mean)
      .Nest("sizes", sizes.ToJson())
      .Nest("depths", depths.ToJson())
      .Nest("breadths", breadths.ToJson());
  page.Plot(
      "Size, breadth and depth",
      XyPlot({"people, or hops", true}, {"share of trees with at least that", true},
             std::array{Series{"size", sizes.Tail()}, Series{"breadth", breadths.Tail()},
                        Series{"depth", depths.Tail()}}),
      fmt::format(
          "On average a tree has {} people, {} of them at its widest level, and is {} hops deep.",
          sizes.Mean().Text(0), breadths.Mean().Text(0), depths.Mean().Text(1)));
  virality.resize(std::min<std::size_t>(virality.size(), 5'000));
  page.Plot(
      "Structural virality",
      XyPlot({"people in the tree", true}, {"mean distance between them"},
             std::array{Series{"", virality}}),
      fmt::format("Near 2 is a broadcast from one person. Higher is word of mouth. The mean is {}.",
                  mean.Text(2)));
}

void ReportRecurrence(const Reshares& reshares, Page& page, JsonObject& json) {
  std::vector<double> shares(4);
  std::size_t recurring = 0;
  for (const Cascade& cascade : reshares.cascades) {
    const std::size_t peaks = PeaksOf(DailyCounts(cascade, reshares.days)).size();
    shares[std::min(peaks, shares.size() - 1)] += 1 / static_cast<double>(reshares.cascades.size());
    recurring += peaks >= 2 ? 1 : 0;
  }
  json.Count("recurring", recurring).Count("days", reshares.days);
  page.Plot("Recurrence",
            BarPlot("share of cascades",
                    std::array<std::string, 4>{"no peak", "one peak", "two peaks", "three or more"},
                    std::array{Bars{"", shares}}),
            fmt::format("{} of {} cascades come back for a second peak of daily reshares. Each is "
                        "followed for {} days from its start.",
                        recurring, reshares.cascades.size(), reshares.days));
}

void ReportContagion(const FriendLists& lists, std::string_view graph, Page& page,
                     JsonObject& json) {
  const double threshold = EpidemicThreshold(lists);
  std::vector<std::size_t> peaks(kTimesThreshold.size() * kContagionRuns);
  const auto chance = [&](std::size_t i) { return std::min(1.0, threshold * kTimesThreshold[i]); };
  ParallelFor(peaks.size(), 1, [&](std::size_t run) {
    peaks[run] = PeaksOf(SimulateContagion(lists, chance(run / kContagionRuns), run)).size();
  });
  Curve curve;
  std::vector<JsonObject> points;
  for (std::size_t i = 0; i < kTimesThreshold.size(); ++i) {
    const auto own = std::span(peaks).subspan(i * kContagionRuns, kContagionRuns);
    curve.push_back({chance(i), std::accumulate(own.begin(), own.end(), 0.0) / kContagionRuns});
    points.push_back(JsonObject().Set("p", curve.back().x).Set("mean_peaks", curve.back().y));
  }
  json.Nest("contagion", JsonObject().Text("graph", graph).List("runs", points));
  page.Plot("A contagion model",
            XyPlot({"chance of passing an item to a friend"}, {"peaks in 1,000 days, on average"},
                   std::array{Series{"", curve, Series::kBoth}}),
            fmt::format("Simulated on the {}, {} times each. Small outbreaks die and huge ones use "
                        "up the audience, so moderate ones recur most.",
                        graph, kContagionRuns));
}

// Each resharer's tie to its source, beside that resharer's ties in general.
void ReportCarriers(const Network& network, const Reshares& reshares, Page& page,
                    JsonObject& json) {
  const State& state = network.state();
  std::array bars = {Bars{"carried a reshare", {0, 0}}, Bars{"all the resharer's", {0, 0}}};
  double found = 0;
  absl::flat_hash_map<ProfileId, std::array<double, 2>> means;
  for (const Cascade& cascade : reshares.cascades) {
    for (const Cascade::Share& share : cascade.shares) {
      if (share.from == Cascade::kRoot) continue;
      const ProfileId ego = state.names().Find(reshares.people[share.person]);
      const ProfileId source =
          state.names().Find(reshares.people[cascade.shares[share.from].person]);
      if (!state.facts().Consents(ego) || !state.facts().Consents(source) ||
          state.graph().TooLarge(ego))
        continue;
      const Slot slot = network.lists().Find(ego, source);
      if (slot == kNoSlot) continue;
      const std::span<const TieCounts> counts = state.graph().circle(ego).counts();
      const auto [mean, fresh] = means.try_emplace(ego);
      for (std::size_t i = 0;
           const auto measure : {&TieCounts::embeddedness, &TieCounts::dispersion}) {
        for (const TieCounts& tie : counts.first(fresh ? counts.size() : 0))
          mean->second[i] += tie.*measure;
        bars[0].values[i] += counts[slot].*measure;
        bars[1].values[i] += mean->second[i] / static_cast<double>(counts.size());
        ++i;
      }
      ++found;
    }
  }
  if (found == 0) {
    const std::string needs = "the friendships of those who reshared, under the same ids";
    page.Say(fmt::format("How embedded and dispersed the ties were that carried reshares needs {}.",
                         needs));
    json.Nest("carriers", JsonObject().Text("needs", needs));
    return;
  }
  for (Bars& some : bars) some.values = {some.values[0] / found, some.values[1] / found};
  const auto both = [](const Bars& some) {
    return JsonObject().Set("embeddedness", some.values[0]).Set("dispersion", some.values[1]);
  };
  json.Nest("carriers", both(bars[0]).Set("reshares", found).Nest("all_ties", both(bars[1])));
  page.Plot("The ties that carried reshares",
            BarPlot("mean, in the resharer's circle",
                    std::array<std::string, 2>{"embeddedness", "dispersion"}, bars),
            fmt::format("{:.0f} reshares came from a friend. A longer first bar means that such "
                        "ties carry more than their share.",
                        found));
}

}  // namespace

void ReportCascades(const Network& network, const Reshares& reshares, Report& report) {
  report.page.Section("Cascades");
  if (reshares.cascades.empty())
    return report.Needs("cascades",
                        "--reshares FILE, a table with the columns cascade,parent,child,seconds");
  JsonObject json;
  json.Count("cascades", reshares.cascades.size())
      .Count("reshares", reshares.kept)
      .Count("ignored", reshares.ignored);
  report.page.Say(
      fmt::format("{} cascades have {} reshares. Another {} were later arrivals or closed a cycle, "
                  "and are left out.",
                  reshares.cascades.size(), reshares.kept, reshares.ignored));
  ReportShapes(reshares, report.page, json);
  ReportRecurrence(reshares, report.page, json);
  if (network.lists().friendships() > 0) {
    ReportContagion(InOrder(network.lists(), network.everyone), "friendships", report.page, json);
  } else {
    ReportContagion(TiesOf(reshares), "ties that carried reshares", report.page, json);
  }
  ReportCarriers(network, reshares, report.page, json);
  report.json.Nest("cascades", json);
}

}  // namespace kith
