#pragma once

namespace kith {

// From now on, an allocation that fails ends the process with a message and status 1. mimalloc
// throws nothing, and would abort in silence.
void ReportRunningOutOfMemory();

}  // namespace kith
