#include "stream/service/learner.h"

#include "stream/service/ledger.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCheckInterval = 1s;

}  // namespace

void Learner::Turn(Time clock, const Slice& slice) {
  if (!job_ && !fit_.valid() && clock >= rest_until_ && engine_.learning()) {
    job_ = engine_.learning()->Start();
    started_ = clock;
    rest_until_ = clock + kCheckInterval;
  }
  if (!job_ || !job_->sampling.Continue(slice)) return;
  fit_ = executor_.Start(
      [job = *std::exchange(job_, std::nullopt)] mutable { return std::move(job).Run(); },
      Executor::Priority::kLow);
}

void Learner::Abandon() {
  job_.reset();
  fit_ = {};
}

void Learner::Deliver(std::vector<Output>& outputs, v1::ShardProgress& progress, Time clock) {
  if (!has_result()) return;
  const std::shared_ptr<const PartnerModel> learned = fit_.get();
  if (!engine_.learning()) return;  // the user has given a model meanwhile
  if (learned) outputs.push_back(ModelRecord(*learned));
  engine_.learning()->Finish(learned);
  *progress.mutable_learned_from() = engine_.learning()->basis();
  rest_until_ = clock + kRestFactor * (clock - started_);
}

}  // namespace kith
