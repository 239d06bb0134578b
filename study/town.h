// A simulated town, with the truth about it.
//
// People belong to overlapping groups (family, work, school, clubs), and some are far more sociable
// than others. They live in households whose attributes are patchy and mistyped. Couples form, come
// to know each other's friends, move in together and part. Best friends, room-mates, siblings and
// business partners share their friends in the same way. Nothing here knows how Kith scores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "state/event.h"

namespace kith {

// A town that is followed for longer than this starts earlier, since the future is bad input.
inline constexpr Time kTownStart = std::chrono::sys_days(std::chrono::year(2025) / 1 / 1);
inline constexpr Time kTownEnd = std::chrono::sys_days(std::chrono::year(2027) / 1 / 1);

struct TownOptions {
  std::uint32_t people = 2'000;
  std::uint32_t days = 365;
  std::uint64_t seed = 1;
  double churn = 0.001;    // the share of friendships that lapse, and are replaced, each day
  bool steady = false;     // no couple forms or parts, nor do companions
  double declaring = 0.2;  // the share of adults who declare their status, and each change of it

  // The town as it stands at this time is told in one burst. Its life then goes on day by day.
  Time Start() const { return std::min(kTownStart, kTownEnd - std::chrono::days(days)); }
};

struct TownTruth {
  struct Couple {
    std::string a, b;
    Time from;
    std::optional<Time> until;
  };
  struct Resident {
    std::string id;
    std::uint32_t household;      // at the end
    std::vector<Time> upheavals;  // when they moved, or somebody moved in or out
  };

  Time start;
  std::vector<Couple> couples;  // all that ever were
  std::vector<Resident> residents;
};

// Calls `emit` with each event, in the order of their stamps. A seed always gives the same town.
TownTruth SimulateTown(const TownOptions& options, absl::FunctionRef<void(const Event&)> emit);

}  // namespace kith
