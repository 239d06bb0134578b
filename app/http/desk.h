// Where other threads meet the engine's. They leave questions, which it answers between its steps,
// in a small share of its time. It takes no lock that a client can hold.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include <absl/functional/function_ref.h>

#include "stream/engine/engine.h"
#include "stream/service/vitals.h"

namespace kith {

class Desk {
 public:
  using Question = absl::FunctionRef<void(const Engine&)>;

  // Has the engine's thread call `question`, which must be brief, and waits for that. Unavailable
  // if the engine is not live, or has no time.
  absl::Status Ask(Question question);
  Vitals vitals() const;

  // The rest is for the engine's thread.

  // Call it after each step, with null unless the engine is live. An `idle` engine has nothing
  // better to do.
  void Attend(const Engine* engine, const Vitals& vitals, bool idle);
  // Answers whatever is asked until then.
  void AttendUntil(std::chrono::steady_clock::time_point end, const Engine& engine,
                   const Vitals& vitals);
  // Whether more questions are likely, so that the engine should not sleep for long.
  bool asked_lately() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Ticket {
    Question question;
    bool taken = false, answered = false;
    std::condition_variable done{};
  };

  mutable std::mutex mutex_;
  std::condition_variable asked_;
  std::deque<Ticket*> tickets_;
  Vitals vitals_;
  bool open_ = false;
  Clock::time_point last_asked_, last_attended_;
  Duration allowance_{};  // below 0 after a long answer
};

}  // namespace kith
