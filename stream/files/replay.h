// Drives the engine over a finite sequence of events, as `run` and `demo` do.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "stream/engine/engine.h"

namespace kith {

struct EventFiles;

struct ReplayOptions {
  std::size_t batch = 0;  // events per step; 0 leaves that to the engine
  // If not 0, verdicts are judged at the end of each such period of event time, and changes are
  // recorded. Events must then come in the order of their stamps.
  Duration every{};
  std::optional<Time> changes_after{};
  std::function<void(const Engine&)> after_period{};

  bool by_period() const { return every > Duration::zero(); }
};

class Replay {
 public:
  Replay(const EngineOptions& engine, const ReplayOptions& options, Time today)
      : engine_(engine, today), options_(options), today_(today) {}

  void Apply(const Event& event);
  // Applies all their events, in the order that the options need.
  absl::Status Read(const EventFiles& input);
  void DropHouseholds() { engine_.DropHouseholds(); }
  // Counts, fits and judges for the last time.
  void Finish();

  // Whether any event so far had a time of its own, where there are periods.
  bool timed() const { return period_end_.has_value(); }

  // These are for after Finish(), or after a period.
  const Engine& engine() const { return engine_; }
  const absl::StatusOr<std::vector<Eigenpair>>& spectrum() const { return spectrum_; }
  // After Finish(), without those that name a profile that has since been erased or withheld.
  const std::vector<v1::Change>& changes() const { return changes_; }

 private:
  void Apply(std::span<const Event> events);
  void EndPeriod(bool last);
  void LearnPartners();
  void Publish();

  Engine engine_;
  ReplayOptions options_;
  Time today_;
  std::size_t unstepped_ = 0;
  std::optional<Time> period_end_;  // unset among the rows that have no time
  bool judged_ = false;
  absl::StatusOr<std::vector<Eigenpair>> spectrum_ = std::vector<Eigenpair>();
  std::vector<v1::Change> changes_;
};

}  // namespace kith
