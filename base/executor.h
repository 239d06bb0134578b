// Where all that is slow, or waits on the outside, runs while the engine's thread goes on.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>

namespace kith {

class Executor {
 public:
  using Job = std::move_only_function<void()>;
  enum class Priority : std::uint8_t {
    kNormal,
    kLow,  // it gets half the cores at most, and gives way to all else on those
  };

  virtual ~Executor() = default;

  // Runs the job on another thread or, in a test, whenever it likes. Thread-safe.
  virtual void Run(Job job, Priority priority) = 0;

  // The same, for a result. What the job holds is freed on its own thread.
  template <class Work>
  auto Start(Work work, Priority priority = Priority::kNormal) {
    std::promise<decltype(work())> promise;
    auto result = promise.get_future();
    Run([work = std::move(work),
         promise = std::move(promise)] mutable { promise.set_value(work()); },
        priority);
    return result;
  }

  // Frees something that is large, or that waits for a network to let it go.
  template <class Garbage>
  void Discard(Garbage garbage) {
    Run([garbage = std::move(garbage)] {}, Priority::kNormal);
  }
};

// Gives each job a thread, so that none waits for another. Its destructor waits for them all.
std::unique_ptr<Executor> NewThreadExecutor();

template <class Future>
bool IsDone(const Future& future) {
  return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace kith
