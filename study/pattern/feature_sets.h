// The sets of features that users can name.
#pragma once

#include <string>
#include <vector>

#include "base/status.h"

namespace kith {

// Reads a list of features, by name or number, and of sets: all, centrality, efficiency,
// transitivity, ego and shape. Returns their places in order, and none for `fsfs`, which depends on
// the data. With `live`, a set gives its one-hop features only, and must have one.
absl::StatusOr<std::vector<std::size_t>> ParseFeatureSet(const std::string& list, bool live);

// Those that are compared when the user names none. The first wins a draw.
std::vector<std::string> UsualFeatureSets(bool live);

}  // namespace kith
