// The thread pool, behind a light header.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

namespace kith {

// Caps the threads that ParallelFor uses, for the whole process. 0 means one per core.
void LimitThreads(int threads);

// Calls `work(i)` for each i below `count`, on all cores, at least `grain` calls to a task.
void ParallelFor(std::size_t count, std::size_t grain, absl::FunctionRef<void(std::size_t)> work);

// Calls `make(i)` for each i below `count` on all cores, and `take` on the results, one at a time
// and in order. Few results exist at once.
void ParallelInOrder(std::size_t count, absl::FunctionRef<std::string(std::size_t)> make,
                     absl::FunctionRef<void(std::string_view)> take);

}  // namespace kith
