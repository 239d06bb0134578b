#include "study/report/distribution.h"

#include <cmath>

namespace kith {
namespace {

constexpr std::uint64_t kShortestTail = 10;
constexpr const char* kEmpty = "there is nothing to count";

}  // namespace

Figure Distribution::Mean() const {
  std::uint64_t sum = 0;
  for (const auto& [value, count] : counts_) sum += value * count;
  return Figure::Ratio(static_cast<double>(sum), static_cast<double>(size_), kEmpty);
}

Figure Distribution::Gini() const {
  const auto n = static_cast<double>(size_);
  double sum = 0;
  double ranked = 0;
  for (double before = 0; const auto& [value, count] : counts_) {
    sum += static_cast<double>(value * count);
    ranked += static_cast<double>(value * count) * (before + static_cast<double>(count + 1) / 2);
    before += static_cast<double>(count);
  }
  if (size_ < 2) return Figure::Undefined("there are fewer than two to compare");
  return Figure::Ratio(2 * ranked - (n + 1) * sum, n * sum, "all are 0");
}

std::optional<PowerLaw> Distribution::FitPowerLaw() const {
  std::optional<PowerLaw> best;
  double least_gap = HUGE_VAL;
  std::uint64_t tail = size_;
  for (auto first = counts_.begin(); tail >= kShortestTail; tail -= first->second, ++first) {
    if (first->first == 0 || std::next(first) == counts_.end()) continue;
    const auto ratio = [&](auto entry) {
      return static_cast<double>(entry->first) / static_cast<double>(first->first);
    };
    const auto n = static_cast<double>(tail);
    double logs = 0;
    for (auto entry = first; entry != counts_.end(); ++entry)
      logs += static_cast<double>(entry->second) * std::log(ratio(entry));
    const double gamma = 1 + n / logs;
    double gap = 0;
    double left = n;
    for (auto entry = first; entry != counts_.end() && gap < least_gap; ++entry) {
      gap = std::max(gap, std::abs(left / n - std::pow(ratio(entry), 1 - gamma)));
      left -= static_cast<double>(entry->second);
    }
    if (gap >= least_gap) continue;
    least_gap = gap;
    best = {first->first, tail, gamma, (gamma - 1) / std::sqrt(n)};
  }
  return best;
}

Figure Distribution::P1() const {
  std::uint64_t most = 0;
  for (auto entry = counts_.lower_bound(1); entry != counts_.end(); ++entry)
    most = std::max(most, entry->second);
  return Figure::Ratio(counts_.contains(1) ? static_cast<double>(counts_.at(1)) : 0,
                       static_cast<double>(most), "nobody has a friend");
}

Curve Distribution::Shares() const {
  Curve curve;
  for (const auto& [value, count] : counts_) {
    curve.push_back(
        {static_cast<double>(value), static_cast<double>(count) / static_cast<double>(size_)});
  }
  return curve;
}

Curve Distribution::Tail() const {
  Curve curve = Shares();
  for (std::size_t i = curve.size(); i > 1; --i) curve[i - 2].y += curve[i - 1].y;
  return curve;
}

JsonObject Distribution::ToJson() const {
  JsonObject json;
  json.Count("count", size_).Set("mean", Mean()).Count("largest", largest()).Set("gini", Gini());
  if (const auto law = FitPowerLaw()) {
    json.Nest("power_law", JsonObject()
                               .Set("gamma", law->gamma)
                               .Set("error", law->error)
                               .Count("d_min", law->least)
                               .Count("n", law->tail));
  } else {
    json.Set("power_law", Figure::Undefined("no tail has ten values, of two sizes or more"));
  }
  std::vector<double> values;
  std::vector<double> counts;
  for (const auto& [value, count] : counts_) {
    values.push_back(static_cast<double>(value));
    counts.push_back(static_cast<double>(count));
  }
  return json.List("values", values).List("counts", counts);
}

}  // namespace kith
