// The thread pool, behind a light header.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

namespace kith {

// Caps the threads that ParallelFor uses, for the whole process. 0 means one per core.
void LimitThreads(int threads);

// Calls `work`, whose parallel loops then get half the cores, and only when no others want them.
void OnHalfTheCores(absl::FunctionRef<void()> work);

// Calls `work(i)` for each i below `count`, on all cores, at least `grain` calls to a task.
void ParallelFor(std::size_t count, std::size_t grain, absl::FunctionRef<void(std::size_t)> work);

// Calls `make(i)` for each i below `count` on all cores, and `take` on the results, one at a time
// and in order. Few results exist at once.
void ParallelInOrder(std::size_t count, absl::FunctionRef<std::string(std::size_t)> make,
                     absl::FunctionRef<void(std::string_view)> take);

// Does one job at a time on another core, if there is one, while the caller goes on.
class Sidecar {
 public:
  Sidecar();
  ~Sidecar();

  // Waits for the job before.
  void Start(std::function<void()> job);
  void Wait();

 private:
  struct Group;
  std::unique_ptr<Group> group_;
};

}  // namespace kith
