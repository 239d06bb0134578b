#include "study/report/homophily.h"
#include "study/report/sections.h"

namespace kith {

void ReportHomophily(const Network& network, Report& report) {
  report.page.Section("Homophily");
  if (network.columns.empty())
    return report.Needs("homophily",
                        "profiles with attributes, such as a table with the columns id,town,age");

  const Groups ties = Groups::Ties({network.population, network.lists()});
  std::vector<JsonObject> results;
  std::vector<Page::Row> rows = {
      {"Attribute", "Type", "Among friends", "Within households", "Ratio"}};
  std::vector<std::string> names;
  std::array bars = {Bars{"among friends", {}}, Bars{"within households", {}}};
  std::vector<Cell> cells(network.population.size());
  for (const Column& column : network.columns) {
    for (ProfileId id = 0; id < cells.size(); ++id) {
      if (const auto& traits = network.population.traits[id]) cells[id] = column.Read(*traits);
    }
    const Figure friends = Homophily(column.type(), cells, ties);
    const Figure housemates = Homophily(column.type(), cells, network.households);
    const Figure ratio = friends.value && housemates.value
                             ? Figure::Ratio(std::abs(*housemates.value), std::abs(*friends.value),
                                             "friends are not alike at all")
                             : Figure::Undefined("one side is");
    results.push_back(JsonObject()
                          .Text("attribute", column.name())
                          .Text("type", NameOf(column.type()))
                          .Set("friends", friends)
                          .Set("households", housemates)
                          .Set("ratio", ratio));
    rows.push_back({column.name(), std::string(NameOf(column.type())), friends.Text(),
                    housemates.Text(), ratio.Text(1)});
    names.push_back(column.name());
    bars[0].values.push_back(friends.value.value_or(0));
    bars[1].values.push_back(housemates.value.value_or(0));
  }
  report.json.Nest("homophily", JsonObject().List("attributes", results));
  report.page.Say(
      "1 means that the two of a pair always agree, 0 that they agree as by chance, and below 0 "
      "that they differ more. "
      "The ratio is unstable where friends are hardly alike.");
  if (network.engine.households()) {
    report.page.Say(
        "These households were predicted from the same attributes, which makes them look more "
        "alike than true ones are.");
  }
  report.page.Table(rows);
  report.page.Plot("How alike pairs are", BarPlot("correlation", names, bars),
                   "An attribute whose second bar is far the longer tells housemates from mere "
                   "friends. An undefined value has no bar.");
}

}  // namespace kith
