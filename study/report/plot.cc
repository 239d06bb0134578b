#include "study/report/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "study/report/page.h"

namespace kith {
namespace {

constexpr double kWidth = 480, kHeight = 310;
constexpr double kLeft = 66, kRight = kWidth - 22, kTop = 30, kBelow = 44;
constexpr double kLetterWidth = 6.6;

// From values to places between two ends, with round numbers for ticks.
class Scale {
 public:
  Scale(bool log, std::vector<double> values, double from, double to)
      : log_(log), from_(from), to_(to) {
    if (!log || values.empty()) values.push_back(log ? 1 : 0);
    const auto [least, most] = std::ranges::minmax(values);
    low_ = Warp(least);
    high_ = std::max(Warp(most), low_ + (least == most ? 1 : 1e-9));
    const double rough = (high_ - low_) / 6;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step_ = log ? std::ceil(rough) : power * (rough > 5 * power ? 10 : (rough > 2 * power ? 5 : 2));
    low_ = step_ * std::floor(low_ / step_ + 1e-9);
    high_ = std::max(low_ + step_, step_ * std::ceil(high_ / step_ - 1e-9));
  }

  double operator()(double value) const {
    return std::lerp(from_, to_, (Warp(value) - low_) / (high_ - low_));
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    for (auto i = std::lround(low_ / step_); i <= std::lround(high_ / step_); ++i) {
      ticks.push_back(log_ ? std::pow(10, static_cast<double>(i) * step_)
                           : static_cast<double>(i) * step_);
    }
    return ticks;
  }

 private:
  double Warp(double value) const { return log_ ? std::log10(value) : value; }

  bool log_;
  double from_, to_, low_ = 0, high_ = 1, step_ = 1;
};

class Svg {
 public:
  explicit Svg(double height) : height_(height) {}

  template <class... Args>
  void Add(fmt::format_string<Args...> format, Args&&... args) {
    body_ += fmt::format(format, std::forward<Args>(args)...);
  }

  void Text(double x, double y, std::string_view anchor, std::string_view text) {
    Add(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, AsHtml(text));
  }

  void Across(const Scale& scale, double middle, const std::string& label) {
    for (const double tick : scale.Ticks()) {
      Add(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", scale(tick), kTop, bottom());
      Text(scale(tick), bottom() + 17, "middle", fmt::format("{:g}", tick));
    }
    LabelAcross(middle, label);
  }

  void Up(const Scale& scale, const std::string& label) {
    for (const double tick : scale.Ticks()) {
      Add(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", kLeft, scale(tick), kRight);
      Text(kLeft - 6, scale(tick) + 4, "end", fmt::format("{:g}", tick));
    }
    LabelUp(label);
  }

  void LabelAcross(double middle, const std::string& label) {
    Add(R"(<text class="axis" x="{}" y="{}" text-anchor="middle">{}</text>)", middle, height_ - 7,
        AsHtml(label));
  }
  void LabelUp(const std::string& label) {
    Add(R"svg(<text class="axis" transform="translate(13 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
        (kTop + bottom()) / 2, AsHtml(label));
  }

  template <class Named>
  void Legend(std::span<const Named> all) {
    double x = kLeft;
    for (std::size_t i = 0; all.size() > 1 && i < all.size(); ++i) {
      Add(R"svg(<circle cx="{}" cy="10" r="4.5" fill="var(--c{})"/>)svg", x + 4, i);
      Text(x + 13, 14, "start", all[i].name);
      x += 28 + kLetterWidth * static_cast<double>(all[i].name.size());
    }
  }

  double bottom() const { return height_ - kBelow; }
  std::string ToText() const {
    return fmt::format(R"(<svg role="img" viewBox="0 0 {} {}">{}</svg>)", kWidth, height_, body_);
  }

 private:
  double height_;
  std::string body_;
};

// A user's name for a category may be long.
std::string Clipped(const std::string& text) {
  constexpr int kMostLetters = 18;
  int letters = 0;
  const auto cut = std::ranges::find_if(text, [&](char byte) {
    letters += (byte & 0xc0) == 0x80 ? 0 : 1;
    return letters > kMostLetters;
  });
  return std::string(text.begin(), cut) + (cut == text.end() ? "" : "…");
}

}  // namespace

std::string XyPlot(const Axis& x, const Axis& y, std::span<const Series> series) {
  const auto fits = [&](Spot point) { return (!x.log || point.x > 0) && (!y.log || point.y > 0); };
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& one : series) {
    for (const Spot point : one.points) {
      if (!fits(point)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  Svg svg(kHeight);
  const Scale across(x.log, xs, kLeft, kRight);
  const Scale up(y.log, ys, svg.bottom(), kTop);
  svg.Across(across, (kLeft + kRight) / 2, x.label);
  svg.Up(up, y.label);
  svg.Legend(series);
  for (std::size_t colour = 0; const auto& [name, points, style] : series) {
    std::string line;
    std::string dots;  // strokes of no length, with round ends
    for (const Spot point : points) {
      if (!fits(point)) continue;
      const std::string place = fmt::format("{:.1f} {:.1f}", across(point.x), up(point.y));
      if (style != Series::kDots) line.append(line.empty() ? "M" : "L").append(place);
      if (style != Series::kLine) dots.append("M").append(place).append("h0");
    }
    svg.Add(
        R"svg(<g fill="none" stroke="var(--c{})" stroke-linecap="round"><path d="{}" stroke-width="1.8"/>)svg"
        R"(<path d="{}" stroke-width="{}" opacity=".8"/></g>)",
        colour, line, dots, points.size() > 100 ? 3.5 : 6);
    ++colour;
  }
  return svg.ToText();
}

std::string BarPlot(const std::string& label, std::span<const std::string> categories,
                    std::span<const Bars> bars) {
  constexpr double kBarsLeft = 160;
  const double thickness = bars.size() == 1 ? 14 : 6;
  const double row = std::max(20.0, thickness * static_cast<double>(bars.size()) + 8);
  Svg svg(kTop + row * static_cast<double>(categories.size()) + kBelow);
  std::vector<double> values;
  for (const Bars& some : bars) values.insert(values.end(), some.values.begin(), some.values.end());
  const Scale across(false, values, kBarsLeft, kRight);
  svg.Across(across, (kBarsLeft + kRight) / 2, label);
  svg.Legend(bars);
  for (std::size_t c = 0; c < categories.size(); ++c) {
    const double middle = kTop + row * (static_cast<double>(c) + 0.5);
    svg.Text(kBarsLeft - 8, middle + 4, "end", Clipped(categories[c]));
    for (std::size_t i = 0; i < bars.size(); ++i) {
      const double y =
          middle + thickness * (static_cast<double>(i) - static_cast<double>(bars.size() - 1) / 2);
      svg.Add(R"svg(<path d="M{:.1f} {}H{:.1f}" stroke="var(--c{})" stroke-width="{}"/>)svg",
              across(0), y, across(bars[i].values[c]), i, thickness);
    }
  }
  return svg.ToText();
}

std::string HeatMap(const std::string& label, std::span<const double> cells) {
  constexpr std::size_t kMostBlocks = 125;
  constexpr int kShades = 8;
  const auto size = static_cast<std::size_t>(std::lround(std::sqrt(cells.size())));
  const std::size_t block = (size + kMostBlocks - 1) / kMostBlocks;
  const std::size_t blocks = (size + block - 1) / block;
  std::vector<double> largest(blocks * blocks);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    double& known = largest[i / size / block * blocks + i % size / block];
    known = std::max(known, std::abs(cells[i]));
  }
  const double top = std::max(std::ranges::max(largest), 1e-12);
  std::array<std::string, kShades + 1> shades;
  for (std::size_t i = 0; i < largest.size(); ++i) {
    shades[std::lround(kShades * std::sqrt(largest[i] / top))] +=
        fmt::format("M{} {}h1", i % blocks, i / blocks);
  }

  Svg svg(kHeight);
  const double side = svg.bottom() - kTop;
  svg.Add(
      R"svg(<g transform="translate({} {}) scale({:.4f}) translate(0 .5)" stroke="var(--c0)" shape-rendering="crispEdges">)svg",
      kLeft, kTop, side / static_cast<double>(blocks));
  for (int shade = 1; shade <= kShades; ++shade)
    svg.Add(R"(<path d="{}" opacity="{}"/>)", shades[shade], 1.0 * shade / kShades);
  svg.Add(R"(</g><path class="grid" fill="none" d="M{0} {1}h{2}v{2}H{0}z"/>)", kLeft, kTop, side);
  for (const bool last : {false, true}) {
    const std::string rank = std::to_string(last ? size : 1);
    svg.Text(kLeft + (last ? side : 0), svg.bottom() + 17, last ? "end" : "start", rank);
    svg.Text(kLeft - 6, last ? svg.bottom() : kTop + 10, "end", rank);
  }
  svg.LabelAcross(kLeft + side / 2, label);
  svg.LabelUp(label);
  svg.Text(kLeft + side + 24, kTop + 10, "start", "magnitude");
  for (int shade = kShades; shade > 0; shade -= 2) {
    const double y = kTop + 20 + 10 * (kShades - shade);
    svg.Add(R"svg(<rect x="{}" y="{}" width="16" height="16" fill="var(--c0)" opacity="{}"/>)svg",
            kLeft + side + 24, y, 1.0 * shade / kShades);
    svg.Text(kLeft + side + 46, y + 12, "start",
             fmt::format("{:.2g}", top * std::pow(1.0 * shade / kShades, 2)));
  }
  return svg.ToText();
}

}  // namespace kith
