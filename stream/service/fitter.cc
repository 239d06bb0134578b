#include "stream/service/fitter.h"

#include "base/log.h"
#include "base/machine.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRefitPeriod = 10min;
constexpr Duration kAtRestAfter = 1s;

}  // namespace

void Fitter::Turn(Time clock, Time last_event) {
  if (running()) {
    if (fit_.wait_for(0s) == std::future_status::ready) Finish(clock);
    return;
  }
  const double drift = engine_.drift();
  const bool due = drift >= kRefitDrift || clock - started_ >= kRefitPeriod ||
                   clock - last_event >= kAtRestAfter;
  if (!engine_.WantsFits() ||
      (has_fit_ && !owes_spectrum_ && (drift == 0 || !due || clock < rest_until_)))
    return;

  // Households wait for the first fit, so that one leaves the eigenvectors to the next.
  Snapshot snapshot = engine_.TakeSnapshot();
  owes_spectrum_ =
      !has_fit_ && snapshot.population && std::exchange(snapshot.wants_spectrum, false);

  snapshot.max_bytes = std::min(snapshot.max_bytes, SpareMemory());
  started_ = clock;
  fit_ = StartInBackground(background_,
                           [snapshot = std::move(snapshot)] { return ComputeFit(snapshot); });
}

void Fitter::Finish(Time clock) {
  Fit fit = fit_.get();
  if (!has_fit_) WarnOfGaps(fit);
  engine_.Adopt(std::move(fit.households));
  has_fit_ = true;
  rest_until_ = clock + kRestFactor * (clock - started_);
  if (!fit.spectrum.ok()) {
    ++failed_solves_;
    Warn("skipped the eigenvectors: {}", MessageOf(fit.spectrum.status()));
  } else if (!fit.spectrum->empty()) {
    solved_ = started_;
    Log("fitted in {:.2f} s; the leading eigenvalue is {:.6f}", Seconds(clock - started_),
        fit.spectrum->front().value);
  }
}

}  // namespace kith
