// Has partner models fitted in the background, and hands each result to a transaction. No replica
// uses a model until it has read it from the models topic, so all use the same.
#pragma once

#include <future>

#include "stream/service/fitter.h"

namespace kith {

class Learner {
 public:
  Learner(Engine& engine, Executor& executor) : engine_(engine), executor_(executor) {}

  // Starts a fit if one is due, or takes its sample one slice further. Call it right after a step.
  void Turn(Time clock, const Slice& slice);
  // Whether a turn has more to do at once.
  bool busy() const { return job_.has_value(); }
  // Drops any fit under way, whose starting point a recovery has put in doubt.
  void Abandon();

  bool has_result() const { return IsDone(fit_); }
  // If a fit has finished, adds its model, if that is better, and notes its basis. Both must commit
  // together.
  void Deliver(std::vector<Output>& outputs, v1::ShardProgress& progress, Time clock);

 private:
  Engine& engine_;
  Executor& executor_;
  std::optional<PartnerLearning::Job> job_;  // while it samples
  std::future<std::shared_ptr<const PartnerModel>> fit_;
  Time started_{}, rest_until_{};
};

}  // namespace kith
