#include "study/partner/outcomes.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/parallel.h"
#include "infer/learning/label_sketch.h"

namespace kith {
namespace {

// kNobody only for someone single.
ProfileId PartnerOf(const LabelledEgo& ego) {
  return ego.partner == kNobody && !ego.single() ? kSomeoneErased : ego.partner;
}

template <class Scores>
double Credit(const State& state, const LabelledEgo& ego, const Scores& scores) {
  const Slot slot =
      ego.partner == kNobody ? kNoSlot : state.graph().lists().Find(ego.id, ego.partner);
  if (slot >= scores.size()) return 0;
  const auto is_top = [top = std::ranges::max(scores)](double score) {
    return SameScore(score, top);
  };
  return is_top(scores[slot]) ? 1.0 / static_cast<double>(std::ranges::count_if(scores, is_top))
                              : 0;
}

}  // namespace

PartnerSample SampleOf(const State& state, std::span<const LabelledEgo> egos) {
  PartnerSample sample = PartnerSample::Of(state);
  for (const LabelledEgo& ego : egos)
    sample.Label(ego.id, ego.spell->status, PartnerOf(ego), ego.couple);
  return sample;
}

bool WasFittedOn(const PartnerModel& model, std::span<const LabelledEgo> egos) {
  LabelSketch sketch;
  for (const LabelledEgo& ego : egos) {
    if (!ego.single()) sketch.Add(ego.couple);
  }
  return sketch.Overlaps(model.message());
}

Outcomes TryMeasure(const State& state, std::span<const LabelledEgo> egos,
                    std::optional<Measure> measure) {
  Outcomes outcomes(egos.size());
  ParallelFor(egos.size(), 16, [&](std::size_t i) {
    outcomes[i].ego = &egos[i];
    if (egos[i].single()) return;
    TieMeasures measures(state, egos[i].id);
    outcomes[i].credit =
        Credit(state, egos[i],
               measure ? measures[*measure]
                       : std::vector<double>(state.graph().lists().degree(egos[i].id)));
  });
  return outcomes;
}

Outcomes TryModel(State& state, std::span<const LabelledEgo> egos,
                  const std::shared_ptr<const PartnerModel>& model) {
  Rankings rankings(state, model);
  std::vector<ProfileId> ids;
  for (const LabelledEgo& ego : egos) ids.push_back(ego.id);
  rankings.Refresh(ids, [](ProfileId, ProfileId) {});
  Outcomes outcomes(egos.size());
  ParallelFor(egos.size(), 16, [&](std::size_t i) {
    const LabelledEgo& ego = egos[i];
    const PartnerVerdict verdict =
        JudgePartner(state, rankings, ego.id, std::nullopt, 0).value_or(PartnerVerdict());
    const std::vector<RankedFriend> best = rankings.Closest(ego.id, 1);
    outcomes[i] = {&ego, ego.single() ? 0 : Credit(state, ego, rankings.Scores(ego.id)), verdict,
                   verdict.probability.value_or(best.empty() ? 0 : best.front().share)};
  });
  return outcomes;
}

Precision PrecisionAtOne(const Outcomes& outcomes) {
  Precision precision;
  for (const Outcome& outcome : outcomes) {
    precision.egos += outcome.ego->single() ? 0 : 1;
    precision.mean += outcome.credit;
  }
  const auto egos = static_cast<double>(std::max<std::size_t>(precision.egos, 1));
  precision.mean /= egos;
  std::map<std::uint64_t, double> residuals;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.ego->single()) residuals[outcome.ego->couple] += outcome.credit - precision.mean;
  }
  double squares = 0;
  for (const auto& [couple, residual] : residuals) squares += residual * residual;

  // Wilson's interval, for as many independent trials as would vary this much.
  constexpr double kZ = 1.96;
  const double spread = precision.mean * (1 - precision.mean);
  const double trials = squares > 1e-9
                            ? spread * egos * egos / squares
                            : static_cast<double>(std::max<std::size_t>(residuals.size(), 1));
  const double pull = kZ * kZ / trials;
  const double centre = (precision.mean + pull / 2) / (1 + pull);
  const double reach = kZ * std::sqrt((spread + pull / 4) / trials) / (1 + pull);
  precision.low = std::max(0.0, centre - reach);
  precision.high = std::min(1.0, centre + reach);
  return precision;
}

v1::Scorecard ScorecardOf(const Outcomes& outcomes) {
  v1::Scorecard scorecard;
  for (const Outcome& outcome : outcomes)
    Score(outcome.verdict, PartnerOf(*outcome.ego), scorecard);
  return scorecard;
}

std::string Share(std::size_t part, std::size_t whole) {
  if (whole == 0) return "undefined (0 of 0)";
  return fmt::format("{:.3f} ({} of {})", static_cast<double>(part) / static_cast<double>(whole),
                     part, whole);
}

}  // namespace kith
