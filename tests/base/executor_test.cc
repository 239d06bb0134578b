#include "base/executor.h"

#include <latch>

#include <gmock/gmock.h>

#include "base/slice.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

TEST(Executor, NoJobWaitsForAnotherAndAllEndBeforeItDoes) {
  std::atomic<int> ended = 0;
  std::latch all_running(3);
  {
    const std::unique_ptr<Executor> executor = NewThreadExecutor();
    for (const auto priority : {Executor::Priority::kLow, Executor::Priority::kNormal}) {
      executor->Run([&] { all_running.arrive_and_wait(), ++ended; }, priority);
    }
    EXPECT_EQ(executor->Start([&] { return all_running.arrive_and_wait(), 7; }).get(), 7);
  }
  EXPECT_EQ(ended, 2);
}

TEST(Executor, FreesGarbageOnAnotherThread) {
  std::thread::id freer = std::this_thread::get_id();
  NewThreadExecutor()->Discard(
      std::shared_ptr<void>(nullptr, [&](void*) { freer = std::this_thread::get_id(); }));
  EXPECT_TRUE(freer != std::this_thread::get_id());
}

TEST(BatchSize, GrowsOnlyWhileBatchesAreFullAndShrinksAtOnce) {
  BatchSize size(2, 100, 300);
  size.Took(5, 1ms, 10ms);
  EXPECT_EQ(*size, 100);
  size.Took(100, 1ms, 10ms);
  EXPECT_EQ(*size, 200);
  size.Took(200, 1ms, 10ms);
  EXPECT_EQ(*size, 300);
  size.Took(300, 1s, 250ms);
  EXPECT_EQ(*size, 75);
  size.Took(75, 1h, 10ms);
  EXPECT_EQ(*size, 2);
}

}  // namespace
}  // namespace kith
