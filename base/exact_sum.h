#pragma once

#include <cstdint>

namespace kith {

// A sum of modest terms in fixed point, which is the same in any order.
class ExactSum {
 public:
  void Add(double term) { total_ += static_cast<std::int64_t>(term * kScale); }
  double value() const { return static_cast<double>(total_) / kScale; }

 private:
  static constexpr double kScale = 1 << 30;
  std::int64_t total_ = 0;
};

}  // namespace kith
