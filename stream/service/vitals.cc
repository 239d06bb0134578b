#include "stream/service/vitals.h"

#include <algorithm>

namespace kith {

void Vitals::Histogram::Add(Duration taken) {
  ++counts[std::ranges::lower_bound(kBounds, Seconds(taken)) - kBounds.begin()];
  seconds += Seconds(taken);
}

void Vitals::Observe(const Engine& engine) {
  const State& state = engine.state();
  if (engine.partners()) {
    model = engine.options().models.PartnersOrDefault();
    scorecard = engine.partners()->scorecard();
  }
  now = state.facts().now();
  erased = state.names().erased();
  barred_mentions = state.facts().barred_mentions();
  profiles = state.names().live();
  friendships = state.graph().lists().friendships();
}

void Staleness::Judged(const QueuePlaces& queued, const QueuePlaces& judged) {
  if (unjudged_) queued_.emplace_back(*std::exchange(unjudged_, std::nullopt), queued);
  for (; !queued_.empty() && std::ranges::equal(queued_.front().second, judged, std::less_equal());
       queued_.pop_front()) {
    if (!uncommitted_) uncommitted_ = queued_.front().first;
  }
}

std::optional<Time> Staleness::since() const {
  if (uncommitted_) return uncommitted_;
  return queued_.empty() ? unjudged_ : queued_.front().first;
}

}  // namespace kith
