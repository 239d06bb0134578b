// Notices when the whole process has stood still, as under SIGSTOP or in a paused machine.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace kith {

class FreezeDetector {
 public:
  FreezeDetector()
      : ticks_([this](const std::stop_token& stop) {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(kTick)) Tick();
        }) {}

  // Whether it has since the last call.
  bool TakeFreeze() {
    Tick();  // this thread may be the first to wake
    return froze_.exchange(false);
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds kTick{100}, kFreeze{1000};

  void Tick() {
    const Clock::time_point now = Clock::now();
    if (now - last_tick_.load() >= kFreeze) froze_ = true;
    last_tick_ = now;
  }

  std::atomic<Clock::time_point> last_tick_ = Clock::now();
  std::atomic<bool> froze_ = false;
  std::jthread ticks_;
};

}  // namespace kith
