#include "stream/files/replay.h"

#include "base/log.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "stream/engine/privacy.h"
#include "stream/files/event_files.h"
#include "stream/files/event_log.h"

namespace kith {
namespace {

constexpr std::size_t kEventsPerBatch = 2048;

}  // namespace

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

// One batch is applied while the next is read. Periods need all events at once, to sort them.
absl::Status Replay::Read(const EventFiles& input) {
  EventLog reading;
  EventLog applying;
  Sidecar applier;
  const absl::Status status = ReadEvents(input, [&](const Event& event) {
    reading.Add(event);
    if (options_.by_period() || reading.size() < kEventsPerBatch) return;
    applier.Wait();
    std::swap(reading, applying);
    reading.Clear();
    applier.Start([&] { Apply(applying); });
  });
  applier.Wait();
  KITH_RETURN_IF_ERROR(status);
  if (options_.by_period()) reading.SortByStamp();
  Apply(reading);
  return absl::OkStatus();
}

void Replay::Apply(std::span<const Event> events) {
  constexpr std::size_t kLookAhead = 8;
  for (; !events.empty(); events = events.subspan(1)) {
    if (events.size() > kLookAhead) {
      engine_.state().names().Prefetch(events[kLookAhead].id);
      engine_.state().names().Prefetch(events[kLookAhead].other);
    }
    Apply(events.front());
  }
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
    FitOptions options = engine_.BeginFit();
    options.wants_spectrum &= last;  // only the last are written
    options.max_bytes = std::min(options.max_bytes, SpareMemory());
    Fit fit = ComputeFit(engine_.state().graph().lists(), engine_.population(), options);
    if (last) WarnOfGaps(fit);
    engine_.Adopt(std::move(fit.households));
    spectrum_ = std::move(fit.spectrum);
  }
  LearnPartners();
  Publish();
  judged_ = true;
  if (options_.after_period) options_.after_period(engine_);
}

void Replay::LearnPartners() {
  auto job = engine_.learning() ? engine_.learning()->Start() : std::nullopt;
  if (!job) return;
  if (!options_.by_period()) ShowProgress("learning from the declared couples");
  Models models = engine_.options().models;
  job->sampling.Continue(Slice());
  models.learned_partners = std::move(*job).Run();
  engine_.learning()->Finish(models.learned_partners);
  if (models.learned_partners) engine_.Adopt(std::move(models));
}

void Replay::Publish() {
  const bool news = period_end_ && engine_.state().facts().now() > options_.changes_after;
  for (const Output& output :
       engine_.Publish({.clock = today_, .announce = news, .verdicts = false})) {
    changes_.push_back(std::move(static_cast<v1::Change&>(*output.value)));
  }
}

}  // namespace kith
