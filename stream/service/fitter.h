// Decides when to compute a new fit, and has it computed in the background.
#pragma once

#include <future>

#include "base/executor.h"
#include "stream/engine/engine.h"

namespace kith {

// After a fit, wait this many times as long as it took, so that fits leave the cores to events.
inline constexpr int kRestFactor = 4;

class Fitter {
 public:
  Fitter(Engine& engine, Executor& executor) : engine_(engine), executor_(executor) {}

  // Takes a fit one slice further: from its copy, through the background, to the engine. Call it
  // right after a step.
  void Turn(Time clock, Time last_event, const Slice& slice);

  // Whether a turn has more to do at once.
  bool busy() const { return input_ || scorer_; }
  // Whether the engine has a fit, or needs none.
  bool ready() const { return has_fit_ || !engine_.WantsFits(); }
  // When the copy behind the last eigenvectors was begun.
  std::optional<Time> solved() const { return solved_; }
  std::uint64_t fits() const { return fits_; }
  std::uint64_t failed_solves() const { return failed_solves_; }

 private:
  bool IsDue(Time clock, Time last_event) const;
  void Begin(Time clock);
  void Compute();
  void Receive(Time clock);

  Engine& engine_;
  Executor& executor_;
  FitOptions options_;
  // The stages of a fit, of which one at most is set.
  std::optional<FitInput> input_;
  std::future<Fit> fit_;
  std::shared_ptr<HouseholdScorer> scorer_;

  bool has_fit_ = false, owes_spectrum_ = false;
  std::optional<Time> solved_;
  std::uint64_t fits_ = 0, failed_solves_ = 0;
  Time started_{}, rest_until_{};
};

}  // namespace kith
