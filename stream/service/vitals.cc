#include "stream/service/vitals.h"

#include <algorithm>

#include "stream/engine/engine.h"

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

void Staleness::Judged(std::size_t rounds_left) {
  queued_.push_back(std::exchange(unjudged_, std::nullopt));
  for (; queued_.size() > rounds_left; queued_.pop_front()) {
    if (!uncommitted_) uncommitted_ = queued_.front();
  }
}

std::optional<Time> Staleness::since() const {
  if (uncommitted_) return uncommitted_;
  const auto queued =
      std::ranges::find_if(queued_, [](const auto& read) { return read.has_value(); });
  return queued == queued_.end() ? unjudged_ : *queued;
}

}  // namespace kith
