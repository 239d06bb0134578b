#include "base/parallel.h"

#include <algorithm>
#include <optional>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

namespace kith {

void LimitThreads(int threads) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (threads > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

void OnHalfTheCores(absl::FunctionRef<void()> work) {
  const auto threads =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  tbb::task_arena(std::max(1, static_cast<int>(threads / 2)), 1, tbb::task_arena::priority::low)
      .execute(work);
}

void ParallelFor(std::size_t count, std::size_t grain, absl::FunctionRef<void(std::size_t)> work) {
  using Range = tbb::blocked_range<std::size_t>;
  const auto run = [&](const Range& range) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) work(i);
  };
  if (count <= grain) return run(Range(0, count));
  // Costs are skewed, so always split down to the grain.
  tbb::parallel_for(Range(0, count, grain), run, tbb::simple_partitioner());
}

void ParallelInOrder(std::size_t count, absl::FunctionRef<std::string(std::size_t)> make,
                     absl::FunctionRef<void(std::string_view)> take) {
  constexpr int kResultsPerThread = 32;  // so that one slow result leaves no thread idle
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  std::size_t next = 0;
  const auto deal = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  tbb::parallel_pipeline(
      static_cast<std::size_t>(kResultsPerThread) * tbb::this_task_arena::max_concurrency(),
      tbb::make_filter<void, std::size_t>(kInOrder, deal) &
          tbb::make_filter<std::size_t, std::string>(tbb::filter_mode::parallel, make) &
          tbb::make_filter<std::string, void>(kInOrder, take));
}

struct Sidecar::Group : tbb::task_group {};

Sidecar::Sidecar() : group_(std::make_unique<Group>()) {}
Sidecar::~Sidecar() = default;

void Sidecar::Start(std::function<void()> job) {
  Wait();
  group_->run(std::move(job));
}

void Sidecar::Wait() { group_->wait(); }

}  // namespace kith
