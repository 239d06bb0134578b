#include "infer/partner/at_risk.h"

#include "infer/partner/measures.h"

namespace kith {
namespace {

constexpr Duration kEstablishedAfter = std::chrono::days(30);
constexpr Duration kAtRiskAfter = std::chrono::days(14);

}  // namespace

bool RanksFirst(const State& state, ProfileId ego, ProfileId partner) {
  const Slot slot = state.graph().lists().Find(ego, partner);
  return slot != kNoSlot &&
         FirstBy(state, ego, TieMeasures(state, ego)[Measure::kRecursive3]) == slot;
}

RankWatch RankWatch::After(bool first_now, Time now) const {
  RankWatch next = *this;
  next.since = std::min(since, now);  // the first event time may be before today's date
  if (first_now && !first) return {true, now, established && !at_risk, false};
  if (first && !first_now) {
    return {false, now, established || now >= next.since + kEstablishedAfter, false};
  }
  next.at_risk |= next.due() && now >= next.due();
  return next;
}

std::optional<Time> RankWatch::due() const {
  return !first && established && !at_risk ? std::optional(since + kAtRiskAfter) : std::nullopt;
}

}  // namespace kith
