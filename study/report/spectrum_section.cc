#include "infer/spectral/even.h"
#include "study/report/diagonality.h"
#include "study/report/sections.h"

namespace kith {

void ReportSpectrum(const Network& network, const absl::StatusOr<std::vector<Eigenpair>>& spectrum,
                    std::size_t count, Report& report) {
  Page& page = report.page;
  page.Section("Spectral diagonality");
  const std::span<const Eigenpair> pairs =
      spectrum.ok() ? WholeGroups(*spectrum, count) : std::span<const Eigenpair>();
  if (pairs.empty()) {
    const Figure delta = Figure::Undefined(!spectrum.ok() ? MessageOf(spectrum.status())
                                                          : (network.lists().friendships() == 0
                                                                 ? "there is no tie"
                                                                 : "--eigenvectors is too low"));
    page.Say(fmt::format("The diagonality is {}.", delta.Text()));
    report.json.Set("diagonality", delta);
    return;
  }

  std::vector<double> values;
  Curve by_rank;
  for (const Eigenpair& pair : pairs) {
    values.push_back(pair.value);
    by_rank.push_back({static_cast<double>(values.size()), pair.value});
  }
  const std::size_t households = network.households.size();
  const bool all_alone = households == network.population.Shuffled().size();
  if (all_alone || households == 1) {
    const Figure delta = Figure::Undefined(all_alone ? "everyone lives alone, which always gives 1"
                                                     : "there is only one household");
    page.Say(fmt::format("The diagonality is {}. Known households come from --households FILE.",
                         delta.Text()));
    report.json.Set("diagonality", delta);
  } else {
    const Diagonality real(pairs, network.lists().size(), network.households);
    const Diagonality shuffled(pairs, network.lists().size(), network.households.Shuffled());
    report.json.Set("diagonality", real.delta).Set("shuffled_diagonality", shuffled.delta);
    page.Say(
        fmt::format("With the {} leading eigenvectors, the diagonality is {}. With the same "
                    "households filled at random it is {}. "
                    "Near 1, the households can be told from a function of the eigenvalues; but "
                    "small households alone give a high value, so compare the two.",
                    pairs.size(), real.delta.Text(), shuffled.delta.Text()));
    page.Plot("The households, in the basis of the eigenvectors",
              HeatMap("eigenvector, by rank", real.matrix),
              "The test is the share of the squares that lies on the diagonal.");
    page.Plot("The same, with members shuffled", HeatMap("eigenvector, by rank", shuffled.matrix),
              "This is what household sizes alone give.");
    std::array series = {Series{"households", {}}, Series{"shuffled", {}}};
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      series[0].points.push_back({values[i], real.matrix[i * (pairs.size() + 1)]});
      series[1].points.push_back({values[i], shuffled.matrix[i * (pairs.size() + 1)]});
    }
    page.Plot("The diagonal against the eigenvalues",
              XyPlot({"eigenvalue"}, {"diagonal entry"}, series),
              "A U shape is an even function: paths of even length, such as through common "
              "friends, then predict households.");
  }
  report.json.List("eigenvalues", values);
  page.Plot("Eigenvalues",
            XyPlot({"rank, by magnitude"}, {"eigenvalue"}, std::array{Series{"", by_rank}}),
            fmt::format("The largest is {:.3f}. Large positive values come from dense groups, and "
                        "large negative ones from hubs or from two sides that are tied across.",
                        values[0]));
}

}  // namespace kith
