#include "base/text.h"
#include "study/report/homophily.h"
#include "study/report/sections.h"

namespace kith {
namespace {

// Sampling leaves P1 within 0.16 of 1 where the less active of two decides.
constexpr double kFalling = 0.84;
constexpr double kClearlyAssortative = 0.03;

// In bins that grow by a quarter, since high degrees are few.
Curve FriendsMeanDegree(const Network& network) {
  struct Bin {
    double profiles = 0, degrees = 0, means = 0;
  };
  std::map<std::int64_t, Bin> bins;
  for (const ProfileId id : network.everyone) {
    const double degree = network.lists().degree(id);
    if (degree == 0) continue;
    double sum = 0;
    for (const Friend& other : network.lists()[id]) sum += network.lists().degree(other.id);
    Bin& bin = bins[std::lround(std::log(degree) / std::log(1.25))];
    bin = {bin.profiles + 1, bin.degrees + degree, bin.means + sum / degree};
  }
  Curve curve;
  for (const auto& [place, bin] : bins)
    curve.push_back({bin.degrees / bin.profiles, bin.means / bin.profiles});
  return curve;
}

// Of each profile for which it is known, the activity and the degree. The least active come first.
std::vector<std::pair<double, std::uint32_t>> Activities(const Network& network,
                                                         const std::string& attribute) {
  const auto column = std::ranges::find(network.columns, Keyword(attribute), &Column::name);
  const bool stated = column != network.columns.end() && column->ordered();
  const Interactions& interactions = network.state().facts().interactions();
  std::vector<std::pair<double, std::uint32_t>> activities;
  if (!stated && interactions.log().empty()) return activities;
  for (const ProfileId id : network.population.Shuffled()) {
    const Cell cell = stated ? column->Read(*network.population.traits[id]) : Cell();
    if (stated && !cell.known()) continue;
    double sent = 0;
    for (const auto& contact : interactions.Of(id))
      sent += contact.second.Sent(kWindows.size() - 1);
    activities.emplace_back(stated ? Column::Amount(cell) : sent, network.lists().degree(id));
  }
  std::ranges::stable_sort(activities, {}, &std::pair<double, std::uint32_t>::first);
  return activities;
}

std::string Verdict(double p1, double r) {
  if (p1 < kFalling) {
    return "The degree distribution has a peak above one friend. One channel that needs both "
           "people to be active would not show that, so "
           "this is a fuller picture, or a channel that one active person is enough for.";
  }
  const std::string falling =
      "The degree distribution falls from one friend on, as in the view through one channel, which "
      "misses most ties of the less active. ";
  return falling + (r >= kClearlyAssortative
                        ? "Such sampling also makes degrees assortative by itself, so this "
                          "assortativity need not be a fact about people."
                        : "Such sampling would also make degrees assortative, and they are not, so "
                          "it is not the whole story.");
}

}  // namespace

void ReportChannel(const Network& network, const std::string& activity, Report& report) {
  Page& page = report.page;
  page.Section("Is this one channel?");
  if (network.lists().friendships() == 0)
    return report.Needs("channel", "friendships, such as a table with the columns a,b");
  const Figure p1 = network.degrees.P1();
  const Figure r = Assortativity(network.lists());
  const bool falls = p1.value >= kFalling;
  JsonObject json;
  json.Set("p1", p1)
      .Set("assortativity", r)
      .Text("like_one_channel",
            falls ? (r.value >= kClearlyAssortative ? "yes" : "in part") : "no");
  page.Say(
      fmt::format("P1, how common one friend is beside the commonest number, is {}. The "
                  "assortativity is {}. {}",
                  p1.Text(2), r.Text(), Verdict(p1.value.value_or(0), r.value.value_or(0))));

  const auto activities = Activities(network, activity);
  const bool varies = activities.size() >= 3 && activities.front().first < activities.back().first;
  if (!varies) {
    const std::string needs = "--interactions, or a numeric attribute that --activity names";
    page.Say(fmt::format("Degrees by activity need {}.", needs));
    json.Nest("by_activity", JsonObject().Text("needs", needs));
  }
  page.Plot("Degree distribution",
            XyPlot({"friends", true}, {"share of profiles"},
                   std::array{Series{"", network.degrees.Shares()}}),
            "Hardly anyone really has one friend, so a peak at the left edge points to ties that "
            "the data does not see.");
  page.Plot("Friends' mean degree",
            XyPlot({"own friends", true}, {"friends that they have, on average"},
                   std::array{Series{"", FriendsMeanDegree(network), Series::kBoth}}),
            "A rising line is assortativity: the well-connected know each other.");
  if (varies) {
    std::array<Distribution, 3> thirds;
    for (std::size_t i = 0; i < activities.size(); ++i)
      thirds[3 * i / activities.size()].Add(activities[i].second);
    std::vector<Series> series;
    JsonObject means;
    for (const char* name : {"least active", "middling", "most active"}) {
      means.Set(Keyword(name), thirds[series.size()].Mean());
      series.push_back({name, thirds[series.size()].Shares(), Series::kLine});
    }
    json.Nest("by_activity", means);
    page.Plot("Degrees by activity",
              XyPlot({"friends", true}, {"share of that third of profiles"}, series),
              fmt::format("The least active third have {} friends on average, and the most active "
                          "{}. Through one channel, only the active show a peak.",
                          thirds[0].Mean().Text(1), thirds[2].Mean().Text(1)));
  }
  report.json.Nest("channel", json);
}

}  // namespace kith
