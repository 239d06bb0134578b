// Decides when the declarations are worth a new fit of the partner model.
#pragma once

#include <memory>
#include <optional>

#include <absl/container/flat_hash_set.h>

#include "infer/partner/model.h"
#include "infer/partner/sample.h"
#include "kith/v1/progress.pb.h"
#include "state/state.h"

namespace kith {

class PartnerLearning {
 public:
  struct Job {
    // On any thread, once the sampling is over. Returns the model to replace the last, or null.
    std::shared_ptr<const PartnerModel> Run() &&;

    PartnerSampling sampling;
    std::shared_ptr<const PartnerModel> incumbent;
    double partnered_share;
  };

  PartnerLearning(const State& state, double partnered_share)
      : state_(state), partnered_share_(partnered_share) {}

  void Notice(const StepChanges& changes);

  // Starts from the last model that was learned, which may be null, and the basis of the last fit.
  // A restart therefore fits nothing again.
  void Resume(std::shared_ptr<const PartnerModel> incumbent, const v1::LearningBasis& basis);
  // Takes note of what a job returned.
  void Finish(std::shared_ptr<const PartnerModel> learned);

  // Empty unless a fit is due. Call it right after a step, and with no job unfinished.
  std::optional<Job> Start();
  // Of the last job that was started.
  const v1::LearningBasis& basis() const { return basis_; }

 private:
  v1::LearningBasis Measure() const;
  bool IsDue() const;
  bool HasEnoughCouples() const;

  const State& state_;
  double partnered_share_;
  std::shared_ptr<const PartnerModel> incumbent_;
  v1::LearningBasis basis_;
  absl::flat_hash_set<ProfileId> declared_;
  std::uint64_t changed_declarations_ = 0, changed_friendships_ = 0;  // since the last job
};

}  // namespace kith
