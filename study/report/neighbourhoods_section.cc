#include "base/parallel.h"
#include "study/pattern/closure.h"
#include "study/report/sections.h"

namespace kith {
namespace {

constexpr std::size_t kEgos = 400, kEgosForChain = 200;
constexpr std::uint32_t kFewestFriendsCounted = 4, kMostFriendsCounted = 1'000;
constexpr std::size_t kWedge = 2, kTriangle = 3, kFirstOfFour = 4;  // in kSubgraphClasses

void ReportPatterns(const Network& network, Report& report, JsonObject& json) {
  std::vector<double> shares(v1::PatternVerdict::Pattern_ARRAYSIZE);
  double counted = 0;
  for (const ProfileId id : network.everyone) {
    const std::optional<Pattern> pattern = (*network.engine.patterns())[id];
    if (!pattern || network.lists().degree(id) == 0) continue;
    ++shares[*pattern];
    ++counted;
  }
  std::vector<std::string> names;
  JsonObject by_name;
  for (double& share : shares) {
    names.push_back(v1::PatternVerdict::Pattern_Name(static_cast<int>(names.size())));
    by_name.Set(names.back(), Figure::Ratio(share, counted, "nobody who is shown has a friend"));
    share /= std::max(counted, 1.0);
  }
  json.Nest("patterns", by_name);
  report.page.Plot(
      "Patterns",
      BarPlot("share of the profiles with a friend", names, std::array{Bars{"", shares}}),
      fmt::format("The commonest is {}. A profile with under three friends has none.",
                  names[std::ranges::max_element(shares) - shares.begin()]));
}

std::vector<SubgraphFrequencies> SampleFrequencies(const Network& network) {
  std::vector<ProfileId> egos = network.population.Shuffled();
  std::erase_if(egos, [&](ProfileId id) {
    const std::uint32_t degree = network.lists().degree(id);
    return degree < kFewestFriendsCounted || degree > kMostFriendsCounted ||
           network.state().graph().TooLarge(id);
  });
  std::vector<SubgraphFrequencies> frequencies(std::min(egos.size(), kEgos));
  ParallelFor(frequencies.size(), 1, [&](std::size_t i) {
    frequencies[i] = FrequenciesOf(CountSubgraphs(network.state().graph().circle(egos[i])));
  });
  return frequencies;
}

void PlotTriples(std::span<const SubgraphFrequencies> egos, std::size_t kind, double lambda,
                 const std::string& name, std::string_view sentence, Page& page) {
  constexpr int kSteps = 50;
  std::array series = {Series{"circles", {}}, Series{"random", {}, Series::kLine},
                       Series{"closure chain", {}, Series::kLine}};
  for (const SubgraphFrequencies& ego : egos)
    series[0].points.push_back({DensityOf(ego, 3), ego[kind]});
  for (int step = 1; step < kSteps; ++step) {
    const double density = 1.0 * step / kSteps;
    series[1].points.push_back({density, Backbone(density)[kind]});
    series[2].points.push_back(
        {density, ClosureLaw(3, NuForDensity(3, density, lambda), lambda)[kind]});
  }
  page.Plot(
      name,
      XyPlot({"share of pairs of friends that are tied"}, {"share of triples of friends"}, series),
      sentence);
}

void ReportQuadruples(std::span<const SubgraphFrequencies> egos, double lambda, Page& page,
                      JsonObject& json) {
  std::array<SubgraphFrequencies, 3> means{};
  for (const SubgraphFrequencies& ego : egos) {
    const double density = DensityOf(ego, 4);
    const SubgraphFrequencies random = Backbone(density);
    const SubgraphFrequencies chain = density > 1e-9 && density < 1 - 1e-9
                                          ? ClosureLaw(4, NuForDensity(4, density, lambda), lambda)
                                          : random;
    for (std::size_t i = 0; const SubgraphFrequencies* one : {&ego, &random, &chain}) {
      for (std::size_t kind = 0; kind < ego.size(); ++kind)
        means[i][kind] += (*one)[kind] / static_cast<double>(egos.size());
      ++i;
    }
  }
  std::vector<std::string> names;
  std::vector<JsonObject> classes;
  for (std::size_t kind = 0; kind < kSubgraphClasses.size(); ++kind) {
    const std::string_view name = kSubgraphClasses[kind].name;
    classes.push_back(JsonObject()
                          .Text("class", name)
                          .Set("observed", means[0][kind])
                          .Set("backbone", means[1][kind]));
    if (kind < kFirstOfFour) continue;
    classes.back().Set("chain", means[2][kind]);
    names.emplace_back(name.substr(0, name.size() - 1));
  }
  json.List("subgraphs", classes);
  const auto bars = [&](const char* name, std::size_t i) {
    return Bars{name, {means[i].begin() + kFirstOfFour, means[i].end()}};
  };
  page.Plot("Sets of four friends",
            BarPlot("mean share of such sets", names,
                    std::array{bars("circles", 0), bars("random", 1), bars("closure chain", 2)}),
            fmt::format("In the chain, ties end at rate 1, and each common friend adds {:.2f} to "
                        "the rate at which one forms. At 0, ties would be random.",
                        lambda));
}

}  // namespace

void ReportNeighbourhoods(const Network& network, Report& report) {
  report.page.Section("Neighbourhoods");
  if (network.lists().friendships() == 0)
    return report.Needs("neighbourhoods", "friendships, such as a table with the columns a,b");
  const std::vector<SubgraphFrequencies> egos = SampleFrequencies(network);
  JsonObject json;
  json.Count("sampled_egos", egos.size());
  report.page.Say(egos.empty()
                      ? "The subgraph frequencies are undefined (nobody has four friends)."
                      : fmt::format("Subgraphs are counted among the friends of {} profiles, drawn "
                                    "from those with {} to {} friends.",
                                    egos.size(), kFewestFriendsCounted, kMostFriendsCounted));
  ReportPatterns(network, report, json);
  if (egos.empty()) {
    json.Set("subgraphs", Figure::Undefined("nobody has four friends"));
  } else {
    const auto some = std::span(egos).first(std::min(egos.size(), kEgosForChain));
    std::array<double, 2> lambdas{};
    ParallelFor(lambdas.size(), 1,
                [&](std::size_t i) { lambdas[i] = FitLambda(3 + static_cast<int>(i), some); });
    json.Set("lambda_on_3_nodes", lambdas[0]).Set("lambda_on_4_nodes", lambdas[1]);
    ReportQuadruples(egos, lambdas[1], report.page, json);
    PlotTriples(egos, kTriangle, lambdas[0], "Triangles",
                "Each dot is one profile's circle. Above the random line, friends of friends are "
                "tied more than by chance.",
                report.page);
    PlotTriples(egos, kWedge, lambdas[0], "Open wedges",
                fmt::format("Two ties without the third. Closure makes them rarer than at random; "
                            "on three nodes its rate fits as {:.2f}.",
                            lambdas[0]),
                report.page);
  }
  report.json.Nest("neighbourhoods", json);
}

}  // namespace kith
