// Plots, as SVG for the report's page.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace kith {

struct Spot {
  double x, y;
};
using Curve = std::vector<Spot>;

struct Axis {
  std::string label;
  bool log = false;  // it then leaves out points that are not above 0
};

struct Series {
  enum Style : std::uint8_t { kDots, kLine, kBoth };

  std::string name;  // in the legend, if there are several
  Curve points;
  Style style = kDots;
};

// Up to four series.
std::string XyPlot(const Axis& x, const Axis& y, std::span<const Series> series);

struct Bars {
  std::string name;
  std::vector<double> values;  // one for each category
};

// A row of up to four bars for each category.
std::string BarPlot(const std::string& label, std::span<const std::string> categories,
                    std::span<const Bars> bars);

// A square matrix of magnitudes, row by row. A large one is drawn in blocks, each by its largest
// entry.
std::string HeatMap(const std::string& label, std::span<const double> cells);

}  // namespace kith
