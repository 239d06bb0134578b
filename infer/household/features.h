// A pair as a row of numbers, for a model that is fitted to labels. The weights of evidence are
// among them, so that labels need only correct what the data has taught.
#pragma once

#include <string>
#include <vector>

#include "infer/household/weights.h"
#include "infer/spectral/even.h"

namespace kith {

// Where the two inputs from the eigenvectors stand in a row.
inline constexpr std::size_t kSpectralInput = 2, kSpectralInputs = 2;

std::vector<std::string> PairFeatureNames(std::span<const Column> columns);

// Replaces `row`. The order of the two profiles does not matter.
void PairFeatures(const Comparison& pair, std::span<const Column> columns, const Weights& weights,
                  const EvenSimilarity& spectral, std::vector<float>& row);

}  // namespace kith
