#include "infer/pattern/pattern.h"

#include <algorithm>
#include <array>

namespace kith {

Pattern PatternOf(CircleShape shape) {
  using Verdict = v1::PatternVerdict;
  const auto [d, t, z] = shape;
  const std::int64_t pairs = d * (d - 1) / 2;
  if (d < kFewestFriends) return Verdict::none;
  if (t >= pairs) return Verdict::complete;
  if (4 * z >= 3 * d) return Verdict::star;
  if (d >= 10 && 5 * t >= 3 * pairs) return Verdict::strongly_linked;
  if (d >= 6 && 5 * t >= 2 * pairs) return Verdict::dense;
  if (d < 10 && 4 * t >= pairs) return Verdict::strong_ego_neighbours;
  if (4 * t >= pairs || (t >= 10 * d && 4 * z < d)) return Verdict::linked_neighbours;
  if (4 * z >= d) return Verdict::less_cohesive_star;
  return Verdict::powerful_ego;
}

bool StillFits(Pattern pattern, CircleShape shape, double margin) {
  if (margin == 0 || pattern == v1::PatternVerdict::none) return PatternOf(shape) == pattern;
  const auto around = [&](std::int64_t number) {
    // In a small circle, one friend or one tie is more than any share.
    const auto slack =
        static_cast<std::int64_t>(std::max(1.0, margin * static_cast<double>(number)));
    return std::array{number, std::max<std::int64_t>(number - slack, 0), number + slack};
  };
  for (const std::int64_t friends : around(shape.friends)) {
    for (const std::int64_t ties : around(shape.ties)) {
      for (const std::int64_t isolated : around(shape.isolated)) {
        if (PatternOf({friends, ties, isolated}) == pattern) return true;
      }
    }
  }
  return false;
}

}  // namespace kith
