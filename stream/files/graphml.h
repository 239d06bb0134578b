// The graph as GraphML, under the same privacy rules as the tables.
#pragma once

#include "stream/engine/engine.h"
#include "stream/files/output_folder.h"

namespace kith {

// Writes the ego and its friends or, for kNobody, everyone. The engine must keep ties, and have
// judged all. Fails if an id holds a character that XML cannot.
absl::Status WriteGraphml(const Engine& engine, ProfileId ego, OutputFolder& folder,
                          const std::string& name);

}  // namespace kith
