#include "stream/files/replay.h"

#include "base/log.h"
#include "stream/engine/privacy.h"
#include "stream/files/event_files.h"
#include "stream/files/event_log.h"

namespace kith {

void Replay::Apply(const Event& event) {
  if (options_.by_period() && event.timed && event.stamp.time >= period_end_) {
    if (period_end_ || unstepped_ > 0 || engine_.state().names().size() > 0) EndPeriod(false);
    const Duration period = options_.every;
    const Duration into = (event.stamp.time.time_since_epoch() % period + period) % period;
    period_end_ = event.stamp.time - into +
                  std::min(period, Time::max() - std::max(event.stamp.time, Time()));
    ShowProgress("replaying " + FormatTime(event.stamp.time - into));
  }
  engine_.Apply(event);
  if (++unstepped_ == options_.batch || engine_.state().Backlogged()) {
    engine_.Step(today_);
    unstepped_ = 0;
  }
}

absl::Status Replay::Read(const EventFiles& input) {
  if (!options_.by_period()) return ReadEvents(input, [&](const Event& event) { Apply(event); });
  EventLog events;
  KITH_RETURN_IF_ERROR(ReadEvents(input, [&](const Event& event) { events.Add(event); }));
  events.SortByStamp();
  for (const Event& event : events) Apply(event);
  return absl::OkStatus();
}

void Replay::Finish() {
  ShowProgress("counting");
  EndPeriod(true);
  std::erase_if(changes_, [&](const v1::Change& change) {
    return !MayBeShown(engine_.state().facts(), change);
  });
}

void Replay::EndPeriod(bool last) {
  engine_.Step(today_);
  unstepped_ = 0;
  if (judged_) {
    Publish();  // with the old fit first, so that each change has its true cause
  } else {
    engine_.Resume({}, today_);
  }
  if (engine_.WantsFits() && (last || !judged_ || engine_.drift() >= kRefitDrift)) {
    if (last) ShowProgress("fitting");
    Snapshot snapshot = engine_.TakeSnapshot();
    snapshot.wants_spectrum &= last;  // only the last are written
    Fit fit = ComputeFit(snapshot);
    if (last) WarnOfGaps(fit);
    engine_.Adopt(std::move(fit.households));
    spectrum_ = std::move(fit.spectrum);
  }
  Publish();
  judged_ = true;
  if (options_.after_period) options_.after_period(engine_);
}

void Replay::Publish() {
  const bool news = period_end_ && engine_.state().facts().now() > options_.changes_after;
  for (const Output& output :
       engine_.Publish({.clock = today_, .announce = news, .verdicts = false})) {
    changes_.push_back(std::move(static_cast<v1::Change&>(*output.value)));
  }
}

}  // namespace kith
