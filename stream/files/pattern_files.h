// The tables that describe each profile's circle. A profile without consent has no row, and one
// that is too large has empty cells where its circle's rows would be needed.
#pragma once

#include "stream/engine/pattern_publisher.h"
#include "stream/files/output_folder.h"

namespace kith {

void WritePatterns(const State& state, const PatternPublisher& patterns, OutputFolder& folder);
void WriteFeatures(const State& state, OutputFolder& folder);
void WriteSubgraphs(const State& state, OutputFolder& folder);

}  // namespace kith
