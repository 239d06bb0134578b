#include "study/channel/channel.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace kith {
namespace {

double AsUniform(std::uint64_t hash) { return static_cast<double>(hash >> 11) * 0x1p-53; }

}  // namespace

double GeneralisedMean(double x, double y, double beta) {
  const auto [low, high] = std::minmax(x, y);
  if (high == 0 || (beta <= 0 && low == 0)) return 0;
  if (std::abs(beta) < 1e-9) return std::sqrt(x * y);
  // With the dominant one factored out, no power overflows.
  return (beta < 0 ? low : high) *
         std::pow((1 + std::pow(low / high, std::abs(beta))) / 2, 1 / beta);
}

double Channel::AffinityAt(double quantile) const {
  return scale * std::pow(-std::log1p(quantile * std::expm1(-std::pow(scale, -shape))), 1 / shape);
}

double Channel::AffinityOf(std::string_view id) const {
  return same_affinity >= 0 ? same_affinity : AffinityAt(AsUniform(StableHash(id, seed)));
}

bool Channel::Sees(std::string_view a, std::string_view b) const {
  const auto [first, second] = std::minmax(a, b);
  return AsUniform(StableHash(second, ~StableHash(first, seed))) <
         GeneralisedMean(AffinityOf(a), AffinityOf(b), beta);
}

}  // namespace kith
