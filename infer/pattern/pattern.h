// Names the shape of an ego's circle. The eight names are Muhammad and Van Laerhoven's (2015); the
// rule uses clustering, in exact integers, from three numbers that deltas keep current.
#pragma once

#include <cstdint>

#include "kith/v1/outputs.pb.h"
#include "state/circle.h"

namespace kith {

using Pattern = v1::PatternVerdict::Pattern;

// With fewer, a circle's pattern is `none`.
inline constexpr std::uint32_t kFewestFriends = 3;

struct CircleShape {
  std::int64_t friends, ties, isolated;

  static CircleShape Of(const Circle& circle) {
    return {circle.friends(), static_cast<std::int64_t>(circle.ties_among_friends()),
            circle.isolated_friends()};
  }
};

Pattern PatternOf(CircleShape shape);

// Whether `pattern` is the rule's answer once each number may be off by the share `margin`, or by
// one. `none` has no margin: a first pattern is never held back.
bool StillFits(Pattern pattern, CircleShape shape, double margin);

}  // namespace kith
