#pragma once

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "state/names.h"

namespace kith {

// Into an order that depends on the ids alone, and whose every beginning is a fair sample.
inline void ShuffleByName(const Names& names, std::vector<ProfileId>& ids) {
  std::ranges::sort(ids, {}, [&](ProfileId id) {
    return std::pair<std::uint64_t, std::string_view>(StableHash(names[id]), names[id]);
  });
}

}  // namespace kith
