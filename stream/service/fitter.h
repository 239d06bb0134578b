// Decides when to compute a new fit, and has it computed in the background.
#pragma once

#include <functional>
#include <future>

#include "stream/engine/engine.h"

namespace kith {

// Runs a job on another thread or, in a test, whenever it likes.
using Background = std::function<void(std::function<void()>)>;

template <class Job>
auto StartInBackground(const Background& background, Job job) {
  const auto task = std::make_shared<std::packaged_task<decltype(job())()>>(std::move(job));
  auto result = task->get_future();
  background([task] { (*task)(); });
  return result;
}

// After a fit, wait this many times as long as it took, so that fits leave the cores to events.
inline constexpr int kRestFactor = 4;

class Fitter {
 public:
  Fitter(Engine& engine, Background background)
      : engine_(engine), background_(std::move(background)) {}

  // Hands a finished fit to the engine, or starts the next: when much has changed, or a period has
  // passed, or the feed has come to rest. Call it right after a step.
  void Turn(Time clock, Time last_event);

  bool running() const { return fit_.valid(); }
  // Whether the engine has a fit, or needs none.
  bool ready() const { return has_fit_ || !engine_.WantsFits(); }
  // When the snapshot behind the last eigenvectors was taken.
  std::optional<Time> solved() const { return solved_; }
  std::uint64_t failed_solves() const { return failed_solves_; }

 private:
  void Finish(Time clock);

  Engine& engine_;
  Background background_;
  std::future<Fit> fit_;
  bool has_fit_ = false, owes_spectrum_ = false;
  std::optional<Time> solved_;
  std::uint64_t failed_solves_ = 0;
  Time started_{}, rest_until_{};
};

}  // namespace kith
