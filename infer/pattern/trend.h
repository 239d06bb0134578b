// What became of a circle between two verdicts, for the reader of a `pattern_changed`.
#pragma once

#include <cstdint>
#include <optional>

#include "infer/pattern/pattern.h"

namespace kith {

// The numbers that a verdict carries.
struct CircleNumbers {
  static CircleNumbers Of(const v1::PatternVerdict& verdict);
  void CopyTo(v1::PatternVerdict& verdict) const;

  CircleShape shape{};
  std::optional<std::uint32_t> groups{};
  std::optional<std::uint64_t> weight{};
};

// Sets the change's `circle` and `reason`.
void DescribeTrend(const CircleNumbers& before, const CircleNumbers& after, v1::Change& change);

}  // namespace kith
