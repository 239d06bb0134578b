// Has partner models fitted in the background, and hands each result to a transaction. No replica
// uses a model until it has read it from the models topic, so all use the same.
#pragma once

#include <future>

#include "stream/service/fitter.h"

namespace kith {

class Learner {
 public:
  Learner(Engine& engine, Background background)
      : engine_(engine), background_(std::move(background)) {}

  // Starts a fit if one is due. Call it right after a step.
  void Turn(Time clock);
  // Drops any fit under way, whose starting point a recovery has put in doubt.
  void Abandon() { fit_ = {}; }

  // If a fit has finished, adds its model, if that is better, and notes its basis. Both must commit
  // together. Returns whether it did.
  bool Deliver(std::vector<Output>& outputs, v1::ShardProgress& progress, Time clock);

 private:
  Engine& engine_;
  Background background_;
  std::future<std::shared_ptr<const PartnerModel>> fit_;
  Time started_{}, rest_until_{};
};

}  // namespace kith
