// How a ranking did for each labelled ego, and the figures that sum that up.
#pragma once

#include <span>
#include <vector>

#include "infer/partner/measures.h"
#include "infer/partner/model.h"
#include "study/labels.h"

namespace kith {

struct Outcome {
  const LabelledEgo* ego;
  // A partner among j friends with the top score earns 1/j, so that ids cannot leak the answer. One
  // who is not a friend earns 0.
  double credit = 0;
  // The rest is for models only.
  ProfileId best = kNobody;
  double probability = 0;
  bool named = false;  // the verdict is `partner`

  bool right() const { return best != kNobody && best == ego->partner; }
};

using Outcomes = std::vector<Outcome>;

// With no measure, all friends score the same: that is chance.
Outcomes TryMeasure(const State& state, std::span<const LabelledEgo> egos,
                    std::optional<Measure> measure);
Outcomes TryModel(State& state, std::span<const LabelledEgo> egos,
                  const std::shared_ptr<const PartnerModel>& model);

struct Precision {
  std::size_t egos = 0;
  double mean = 0, low = 0, high = 0;  // with its 95% interval
};

// Precision@1, over those who have a partner. The interval counts a couple once, since its two
// members tend to be right or wrong together.
Precision PrecisionAtOne(const Outcomes& outcomes);

struct CalibrationBin {
  std::size_t egos = 0;
  double said = 0, happened = 0;  // means
};

// Ten bins of equal width, by the probability given.
std::vector<CalibrationBin> Calibration(const Outcomes& outcomes);
// The mean gap between what was said and what happened.
double CalibrationError(std::span<const CalibrationBin> bins);

}  // namespace kith
