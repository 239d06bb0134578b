// How a ranking did for each labelled ego, and the figures that sum that up.
#pragma once

#include <span>
#include <vector>

#include "infer/partner/measures.h"
#include "infer/partner/sample.h"
#include "infer/partner/scorecard.h"
#include "study/labels.h"

namespace kith {

// What a model is trained on, for a state that has not seen the labels.
PartnerSample SampleOf(const State& state, std::span<const LabelledEgo> egos);
// Whether the model was fitted on a noticeable part of these labels.
bool WasFittedOn(const PartnerModel& model, std::span<const LabelledEgo> egos);

struct Outcome {
  bool right() const { return verdict.candidate != kNobody && verdict.candidate == ego->partner; }

  const LabelledEgo* ego;
  // A partner among j friends with the top score earns 1/j, so that ids cannot leak the answer. One
  // who is not a friend earns 0.
  double credit = 0;
  // These are for models only.
  PartnerVerdict verdict{};
  double confidence = 0;  // the probability, or else the best friend's share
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

v1::Scorecard ScorecardOf(const Outcomes& outcomes);

// Such as "0.250 (1 of 4)".
std::string Share(std::size_t part, std::size_t whole);

}  // namespace kith
