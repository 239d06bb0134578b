// A list of sizes or degrees, summed up.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "study/report/json.h"
#include "study/report/plot.h"

namespace kith {

// Newman's (2005) estimate for the values from `least` up. On small integers it reads high.
struct PowerLaw {
  std::uint64_t least, tail;
  double gamma, error;
};

class Distribution {
 public:
  void Add(std::uint64_t value) {
    ++counts_[value];
    ++size_;
  }

  std::uint64_t size() const { return size_; }
  std::uint64_t largest() const { return counts_.empty() ? 0 : counts_.rbegin()->first; }
  Figure Mean() const;
  // Larger is less equal.
  Figure Gini() const;
  // With the least value that fits best, of those that have ten or more in their tail.
  std::optional<PowerLaw> FitPowerLaw() const;
  // The count of the value 1 over that of the commonest value above 0.
  Figure P1() const;

  // The share at each value, and at each value or above.
  Curve Shares() const;
  Curve Tail() const;
  JsonObject ToJson() const;

 private:
  std::map<std::uint64_t, std::uint64_t> counts_;
  std::uint64_t size_ = 0;
};

}  // namespace kith
