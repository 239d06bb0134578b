// Runs jobs on the test's own thread, when it is told to.
#pragma once

#include <deque>

#include "base/executor.h"
#include "base/slice.h"
#include "study/dice.h"

namespace kith {

class FakeExecutor final : public Executor {
 public:
  void Run(Job job, Priority /*priority*/) override { jobs_.push_back(std::move(job)); }

  bool idle() const { return jobs_.empty(); }
  void RunSome(Dice& dice) {
    for (; !idle() && dice.Chance(0.5); jobs_.pop_front()) jobs_.front()();
  }

 private:
  std::deque<Job> jobs_;
};

// Jumps at each look, so that slices end in all sorts of places.
inline Stopwatch FakeStopwatch(Dice& dice, int most_microseconds) {
  return [&dice, most_microseconds, now = Duration()] mutable {
    return now += std::chrono::microseconds(dice.Between(0, most_microseconds));
  };
}

}  // namespace kith
