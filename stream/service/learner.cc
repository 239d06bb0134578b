#include "stream/service/learner.h"

#include "stream/service/ledger.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLookInterval = 1s;

}  // namespace

void Learner::Turn(Time clock) {
  if (fit_.valid() || clock < rest_until_ || !engine_.learning()) return;
  rest_until_ = clock + kLookInterval;
  if (PartnerLearning::Job job = engine_.learning()->Start()) {
    fit_ = StartInBackground(background_, std::move(job));
    started_ = clock;
  }
}

bool Learner::Deliver(std::vector<Output>& outputs, v1::ShardProgress& progress, Time clock) {
  if (!fit_.valid() || fit_.wait_for(0s) != std::future_status::ready) return false;
  const std::shared_ptr<const PartnerModel> learned = fit_.get();
  if (learned) outputs.push_back(ModelRecord(*learned));
  engine_.learning()->Finish(learned);
  *progress.mutable_learned_from() = engine_.learning()->basis();
  rest_until_ = clock + kRestFactor * (clock - started_);
  return true;
}

}  // namespace kith
