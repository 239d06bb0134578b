#include "base/executor.h"

#include <sys/resource.h>
#include <unistd.h>

#include <list>
#include <mutex>

#include "base/parallel.h"

namespace kith {
namespace {

// Such a thread gets a tenth of a core that another wants, and so is never starved.
constexpr int kLowNiceness = 10;

class ThreadExecutor final : public Executor {
 public:
  void Run(Job job, Priority priority) override {
    const std::lock_guard lock(mutex_);
    running_.remove_if([](const std::future<void>& thread) { return IsDone(thread); });
    running_.push_back(
        std::async(std::launch::async, [job = std::move(job), priority] mutable noexcept {
          Job own = std::move(job);  // or it would live as long as the future
          if (priority == Priority::kNormal) return own();
          setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + kLowNiceness);
          OnHalfTheCores([&] { own(); });
        }));
  }

 private:
  std::mutex mutex_;
  std::list<std::future<void>> running_;  // each joins its thread
};

}  // namespace

std::unique_ptr<Executor> NewThreadExecutor() { return std::make_unique<ThreadExecutor>(); }

}  // namespace kith
