#include "study/pattern/closure.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string>

#include "base/parallel.h"

namespace kith {
namespace {

constexpr std::size_t kClasses = kSubgraphClasses.size();
constexpr double kMostLambda = 100;

using Rates = std::array<std::array<double, kClasses>, kClasses>;  // from class to class

int Pairs(int nodes) { return nodes * (nodes - 1) / 2; }

// In how many ways one class becomes another.
struct Toggles {
  Rates drops{}, joins{}, closures{};  // closures count each join once per common neighbour
};

std::size_t ClassOf(std::span<const unsigned> rows) {
  std::string degrees;
  for (const unsigned row : rows) degrees += static_cast<char>('0' + std::popcount(row));
  std::ranges::sort(degrees);
  return std::ranges::find(kSubgraphClasses, degrees, &SubgraphClass::degrees) -
         kSubgraphClasses.begin();
}

// Toggles each pair of every labelled graph.
Toggles CountToggles() {
  constexpr std::array<std::pair<int, int>, 6> kPairs = {
      {{0, 1}, {0, 2}, {1, 2}, {0, 3}, {1, 3}, {2, 3}}};
  const auto rows_of = [&](int nodes, unsigned ties) {
    std::vector<unsigned> rows(nodes);
    ForEachBit(ties, 0, [&](Slot pair) {
      rows[kPairs[pair].first] |= 1U << kPairs[pair].second;
      rows[kPairs[pair].second] |= 1U << kPairs[pair].first;
    });
    return rows;
  };
  Toggles toggles;
  for (const int nodes : {3, 4}) {
    for (unsigned ties = 0; ties < 1U << Pairs(nodes); ++ties) {
      const std::vector<unsigned> rows = rows_of(nodes, ties);
      const std::size_t from = ClassOf(rows);
      const double weight = 1.0 / kSubgraphClasses[from].labellings;
      for (int pair = 0; pair < Pairs(nodes); ++pair) {
        const std::size_t to = ClassOf(rows_of(nodes, ties ^ 1U << pair));
        if ((ties >> pair & 1) != 0) {
          toggles.drops[from][to] += weight;
          continue;
        }
        toggles.joins[from][to] += weight;
        toggles.closures[from][to] +=
            weight * std::popcount(rows[kPairs[pair].first] & rows[kPairs[pair].second]);
      }
    }
  }
  return toggles;
}

}  // namespace

double DensityOf(const SubgraphFrequencies& frequencies, int nodes) {
  double ties = 0;
  for (std::size_t i = 0; i < kClasses; ++i) {
    if (kSubgraphClasses[i].nodes == nodes) ties += frequencies[i] * kSubgraphClasses[i].ties;
  }
  return ties / Pairs(nodes);
}

SubgraphFrequencies Backbone(double density) {
  SubgraphFrequencies frequencies;
  std::ranges::transform(kSubgraphClasses, frequencies.begin(), [&](const SubgraphClass& each) {
    return each.labellings * std::pow(density, each.ties) *
           std::pow(1 - density, Pairs(each.nodes) - each.ties);
  });
  return frequencies;
}

// The chain is not reversible, so detailed balance would be wrong. This folds each class into those
// before it (Grassmann, Taksar and Heyman, 1985), which subtracts nothing and so stays accurate
// where the rates are far apart.
SubgraphFrequencies ClosureLaw(int nodes, double nu, double lambda) {
  static const Toggles toggles = CountToggles();
  const auto classes = std::ranges::equal_range(kSubgraphClasses, nodes, {}, &SubgraphClass::nodes);
  const std::size_t first = classes.begin() - kSubgraphClasses.begin();
  const std::size_t end = first + classes.size();

  Rates rates{};
  for (std::size_t i = first; i < end; ++i) {
    for (std::size_t j = first; j < end; ++j) {
      rates[i][j] =
          toggles.drops[i][j] + nu * toggles.joins[i][j] + lambda * toggles.closures[i][j];
    }
  }
  for (std::size_t k = end - 1; k > first; --k) {
    const double leaving = std::accumulate(&rates[k][first], &rates[k][k], 0.0);
    for (std::size_t i = first; i < k; ++i) {
      rates[i][k] /= leaving;
      for (std::size_t j = first; j < k; ++j) rates[i][j] += rates[i][k] * rates[k][j];
    }
  }
  SubgraphFrequencies law{};
  law[first] = 1;
  for (std::size_t k = first + 1; k < end; ++k) {
    for (std::size_t i = first; i < k; ++i) law[k] += law[i] * rates[i][k];
  }
  const double total = std::accumulate(law.begin(), law.end(), 0.0);
  for (double& share : law) share /= total;
  return law;
}

double NuForDensity(int nodes, double density, double lambda) {
  double low = -40;  // of ln nu
  double high = 25;
  while (high - low > 1e-8) {
    const double middle = (low + high) / 2;
    (DensityOf(ClosureLaw(nodes, std::exp(middle), lambda), nodes) < density ? low : high) = middle;
  }
  return std::exp(low);
}

double FitLambda(int nodes, std::span<const SubgraphFrequencies> egos) {
  const auto misfit = [&](double lambda) {
    std::vector<double> squares(egos.size());
    ParallelFor(egos.size(), 16, [&](std::size_t ego) {
      const double density = DensityOf(egos[ego], nodes);
      if (density == 0 || density == 1) return;
      const SubgraphFrequencies law =
          ClosureLaw(nodes, NuForDensity(nodes, density, lambda), lambda);
      for (std::size_t i = 0; i < kClasses; ++i) {
        if (kSubgraphClasses[i].nodes == nodes) squares[ego] += std::pow(law[i] - egos[ego][i], 2);
      }
    });
    return std::accumulate(squares.begin(), squares.end(), 0.0);
  };

  // A coarse scan finds the valley, and a golden-section search its floor.
  constexpr std::array kScan = {0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 40.0, kMostLambda};
  std::array<double, kScan.size()> misfits{};
  std::ranges::transform(kScan, misfits.begin(), misfit);
  const std::size_t best = std::ranges::min_element(misfits) - misfits.begin();
  double near = kScan[best == 0 ? 0 : best - 1];  // the end on the side of `inner`
  double far = kScan[std::min(best + 1, kScan.size() - 1)];
  double inner = std::lerp(far, near, 1 / std::numbers::phi);
  for (double least = misfit(inner); std::abs(far - near) > 1e-5;) {
    const double other = std::lerp(near, far, 1 / std::numbers::phi);
    if (const double value = misfit(other); value < least) {
      least = value;
      near = std::exchange(inner, other);
    } else {
      far = std::exchange(near, other);
    }
  }
  return misfit(inner) < misfits[best] ? inner : kScan[best];
}

}  // namespace kith
