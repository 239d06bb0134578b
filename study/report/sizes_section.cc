#include "base/text.h"
#include "study/report/homophily.h"
#include "study/report/sections.h"

namespace kith {
namespace {

HouseholdLabels LabelsOf(const Engine& engine, const Population& population) {
  HouseholdLabels labels = DeclaredHouseholds(population);
  for (ProfileId id = 0; engine.households() && id < labels.size(); ++id) {
    const auto verdict = (*engine.households())[id];
    labels[id] = verdict ? HashOfHousehold(verdict->household) : 0;
  }
  return labels;
}

// The mean of each profile's own, where one with under two friends has 0, and that of the whole
// graph.
std::pair<Figure, Figure> Clustering(const Network& network) {
  double local = 0;
  double closed = 0;
  double pairs = 0;
  for (const ProfileId id : network.everyone) {
    const Circle& circle = network.state().graph().circle(id);
    const double own_pairs = circle.friends() * (circle.friends() - 1.0) / 2;
    if (own_pairs > 0) local += static_cast<double>(circle.ties_among_friends()) / own_pairs;
    closed += static_cast<double>(circle.ties_among_friends());
    pairs += own_pairs;
  }
  return {Figure::Ratio(local, static_cast<double>(network.everyone.size()), "there is no profile"),
          Figure::Ratio(closed, pairs, "nobody has two friends")};
}

std::string Describe(const std::optional<PowerLaw>& law) {
  return law ? fmt::format("{:.2f} ± {:.2f}, from {}", law->gamma, law->error, law->least)
             : "undefined (too few values)";
}

Series Fitted(const Distribution& distribution) {
  Series line{"power law", {}, Series::kLine};
  const std::optional<PowerLaw> law = distribution.FitPowerLaw();
  const auto all = static_cast<double>(distribution.size());
  for (const Spot spot : law ? distribution.Tail() : Curve()) {
    const double ratio = spot.x / static_cast<double>(law->least);
    const double share = static_cast<double>(law->tail) / all * std::pow(ratio, 1 - law->gamma);
    if (ratio >= 1 && share * all >= 0.5) line.points.push_back({spot.x, share});
  }
  return line;
}

}  // namespace

Network::Network(const Engine& engine)
    : engine(engine),
      everyone(state().names().Sorted()),
      population(Population::Of(state().facts())),
      columns(FindColumns(population, population.Shuffled(), engine.options().attribute_types)),
      households(Groups::Households(population, LabelsOf(engine, population))),
      accounts(AccountGraph(lists(), households)) {
  for (const ProfileId id : everyone) degrees.Add(lists().degree(id));
}

void ReportSizes(const Network& network, Report& report) {
  Distribution sizes;
  Distribution account_degrees;
  for (ProfileId account = 0; account < network.households.size(); ++account) {
    sizes.Add(network.households[account].size());
    account_degrees.Add(network.accounts.degree(account));
  }
  const Distribution& degrees = network.degrees;
  const auto [clustering, transitivity] = Clustering(network);
  const std::array assortativity = {Assortativity(network.lists()),
                                    Assortativity(network.accounts)};
  const bool predicted = network.engine.households() != nullptr;
  const auto declared = static_cast<std::size_t>(std::ranges::count_if(
      DeclaredHouseholds(network.population), [](std::uint64_t label) { return label != 0; }));

  report.json.Count("profiles", degrees.size())
      .Count("friendships", network.lists().friendships())
      .Set("assortativity", assortativity[0])
      .Set("clustering", clustering)
      .Set("transitivity", transitivity)
      .Nest("degrees", degrees.ToJson())
      .Nest("households", JsonObject()
                              .Text("source", predicted ? "predicted" : "declared")
                              .Count("declaring_profiles", declared)
                              .Nest("sizes", sizes.ToJson()))
      .Nest("accounts", JsonObject()
                            .Count("ties", network.accounts.friendships())
                            .Set("assortativity", assortativity[1])
                            .Nest("degrees", account_degrees.ToJson()));

  Page& page = report.page;
  page.Section("Profiles and households");
  page.Say(
      predicted
          ? fmt::format("Households are Kith's predictions, so what follows from them is only as "
                        "good as those. {} profiles declare one.",
                        declared)
          : fmt::format(
                "Households are as {} profiles declare them. The other {} count as living alone.",
                declared, network.population.Shuffled().size() - declared));
  const auto both = [&](std::string name, auto text) {
    return Page::Row{std::move(name), text(degrees), text(account_degrees)};
  };
  page.Table(std::array{
      Page::Row{"", "Profile graph", "Account-level graph, of households"},
      both("Nodes", [](const Distribution& d) { return std::to_string(d.size()); }),
      Page::Row{"Ties", std::to_string(network.lists().friendships()),
                std::to_string(network.accounts.friendships())},
      both("Mean degree", [](const Distribution& d) { return d.Mean().Text(1); }),
      both("Largest degree", [](const Distribution& d) { return std::to_string(d.largest()); }),
      both("Gini of the degrees", [](const Distribution& d) { return d.Gini().Text(); }),
      both("Power-law exponent", [](const Distribution& d) { return Describe(d.FitPowerLaw()); }),
      Page::Row{"Assortativity", assortativity[0].Text(), assortativity[1].Text()}});
  page.Say(
      fmt::format("Of the pairs among a profile's friends, the share that are tied is {} on "
                  "average over profiles, and {} over all such pairs.",
                  clustering.Text(), transitivity.Text()));
  if (degrees.largest() > 0) {
    page.Plot("Degrees",
              XyPlot({"friends", true}, {"share with at least as many", true},
                     std::array{Series{"profiles", degrees.Tail()},
                                Series{"households", account_degrees.Tail()}, Fitted(degrees)}),
              "A straight tail is a power law. The fit, to the profiles, says how steep the tail "
              "is, and not that it is straight.");
  }
  if (sizes.size() == 0) return;
  if (sizes.largest() == 1) return page.Say("Everyone lives alone.");
  page.Plot("Household sizes",
            XyPlot({"members", true}, {"share with at least as many", true},
                   std::array{Series{"households", sizes.Tail()}, Fitted(sizes)}),
            fmt::format("The mean size is {} and the largest {}. The Gini is {}, where 0 is all "
                        "equal. The power-law exponent is {}; on numbers this small it reads high.",
                        sizes.Mean().Text(2), sizes.largest(), sizes.Gini().Text(),
                        Describe(sizes.FitPowerLaw())));
}

}  // namespace kith
