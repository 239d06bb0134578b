// What one channel, such as a phone company, sees of the true graph (Török and others, 2016). Each
// person has an affinity for it, and a tie is seen with a generalised mean of the two as the
// chance.
#pragma once

#include <cstdint>
#include <string_view>

namespace kith {

// -infinity gives the lesser, 0 the geometric mean, and +infinity the greater.
double GeneralisedMean(double x, double y, double beta);

// What is drawn depends on the seed and the ids alone, so events can be thinned as they are read.
struct Channel {
  // The Weibull distribution, cut off at 1, at this quantile.
  double AffinityAt(double quantile) const;
  double AffinityOf(std::string_view id) const;
  bool Sees(std::string_view a, std::string_view b) const;

  double beta = -1;
  double shape = 0.8, scale = 0.3;
  double same_affinity = -1;  // if not negative, everyone has this one
  std::uint64_t seed = 1;
};

}  // namespace kith
