#include "stream/service/fitter.h"

#include "base/log.h"
#include "base/machine.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// A fit is due at once after kRefitDrift. After this much it waits for a lull, or for the period.
constexpr double kNotableDrift = 0.01;
constexpr Duration kLull = 1s, kRefitPeriod = 10min;
// Any drift at all is worth a fit this often.
constexpr Duration kLongestPeriod = 1h;

}  // namespace

void Fitter::Turn(Time clock, Time last_event, const Slice& slice) {
  if (input_) {
    if (input_->Continue(slice)) Compute();
  } else if (fit_.valid()) {
    if (IsDone(fit_)) Receive(clock);
  } else if (scorer_) {
    if (!engine_.CatchUp(*scorer_, slice) || engine_.sweeping()) return;
    engine_.Adopt(std::move(scorer_));
    has_fit_ = true;
  } else if (IsDue(clock, last_event)) {
    Begin(clock);
  }
}

bool Fitter::IsDue(Time clock, Time last_event) const {
  if (!engine_.WantsFits()) return false;
  if (!has_fit_ || owes_spectrum_) return true;
  const double drift = engine_.drift();
  if (drift == 0 || clock < rest_until_ || engine_.sweeping()) return false;
  // With no margin, a service at rest must agree with `kith run`, and the least drift may tell.
  const bool notable = drift >= kNotableDrift || engine_.options().margin == 0;
  return drift >= kRefitDrift || clock - started_ >= kLongestPeriod ||
         (notable && (clock - last_event >= kLull || clock - started_ >= kRefitPeriod));
}

void Fitter::Begin(Time clock) {
  options_ = engine_.BeginFit();
  options_.max_bytes = std::min(options_.max_bytes, SpareMemory());
  // Households wait for the first fit, so that one leaves the eigenvectors to the next.
  owes_spectrum_ =
      !has_fit_ && engine_.population() && std::exchange(options_.wants_spectrum, false);
  input_.emplace(engine_.state().graph().lists(), engine_.population());
  started_ = clock;
}

void Fitter::Compute() {
  fit_ = executor_.Start([input = *std::exchange(input_, std::nullopt),
                          options = options_] mutable { return std::move(input).Compute(options); },
                         has_fit_ ? Executor::Priority::kLow : Executor::Priority::kNormal);
}

void Fitter::Receive(Time clock) {
  Fit fit = fit_.get();
  if (!has_fit_) WarnOfGaps(fit);
  ++fits_;
  rest_until_ = clock + kRestFactor * (clock - started_);
  if (fit.households) {
    scorer_.reset(fit.households.release(), [&executor = executor_](HouseholdScorer* spent) {
      executor.Discard(std::unique_ptr<HouseholdScorer>(spent));
    });
  } else {
    has_fit_ = true;
  }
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
