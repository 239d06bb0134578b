#include "infer/partner/version1/ranker.h"

#include "infer/learning/scoring.h"
#include "infer/partner/version1/live_features.h"

namespace kith::version1 {
namespace {

constexpr float kChanceWorthAsking = 0.3;

}  // namespace

std::optional<FeatureSet> FeatureSetOf(const v1::PartnerModel& model) {
  if (!Fits(model.has_partner(), LiveFeatures::kEgoNames) ||
      !Fits(model.calibration(), kAgreementNames)) {
    return std::nullopt;
  }
  if (Fits(model.softmax(), FeatureNames(FeatureSet::kLive))) return FeatureSet::kLive;
  const std::vector<std::string>& full = FeatureNames(FeatureSet::kFull);
  if (Fits(model.softmax(), full) || Fits(model.trees(), full)) return FeatureSet::kFull;
  return std::nullopt;
}

void Ranker::Prepare(std::span<const ProfileId> egos) {
  if (!reads_other_circles()) return;
  std::vector<ProfileId> rankable;
  for (const ProfileId ego : egos) {
    if (state_.graph().TooLarge(ego)) continue;
    rankable.push_back(ego);
    for (const Friend& other : state_.graph().lists()[ego]) state_.Track(other.id, true);
  }
  features_.Prepare(rankable);
}

std::vector<float> Ranker::Scores(ProfileId ego) const {
  std::vector<float> scores(state_.graph().lists().degree(ego));
  if (set_ == FeatureSet::kLive) {
    const LiveFeatures live(state_, ego);
    for (Slot slot = 0; slot < scores.size(); ++slot) {
      scores[slot] = static_cast<float>(Dot(model_.softmax(), live.OfTie(slot)));
    }
    for (const auto& [slot, row] : live.contacts()) {
      scores[slot] +=
          static_cast<float>(Dot(model_.softmax(), row, LiveFeatures::kTieNames.size()));
    }
    return scores;
  }
  const std::vector<float> rows = features_.Rows(set_, ego);
  const std::size_t width = FeatureNames(set_).size();
  for (Slot slot = 0; slot < scores.size(); ++slot) {
    const std::span<const float> row = std::span(rows).subspan(slot * width, width);
    scores[slot] = static_cast<float>(model_.has_softmax() ? Dot(model_.softmax(), row)
                                                           : SumOfTrees(model_.trees(), row));
  }
  return scores;
}

Ranking Ranker::Rank(const Ego& ego) const {
  std::vector<float> scores = Scores(ego.id);
  Choice choice = Choose(ego, TieFeatures(ego), scores);
  if (choice.best == kNoSlot || !model_.calibrated()) return choice.ranking;
  const bool has_evidence =
      ego.circle.counts()[choice.best].dispersion > 0 ||
      state_.facts().interactions().Of(ego.id).contains(choice.ranking.best.id);
  if (!has_evidence) return choice.ranking;
  const bool says_so = state_.facts().profile(ego.id).status > v1::single;
  const LiveFeatures::EgoRow row = LiveFeatures(state_, ego.id).OfEgo(choice.best);
  choice.Weigh(scores, says_so ? 1 : Logistic(Dot(model_.has_partner(), row)));
  choice.ranking.asks |= choice.ranking.best.chance >= kChanceWorthAsking;
  return choice.ranking;
}

double Ranker::Probability(const Candidate& candidate, const Agreement& agreement) const {
  if (candidate.chance == 0) return 0;
  const bool was_asked = candidate.chance >= kChanceWorthAsking;  // when such models were fitted
  return Logistic(Dot(model_.calibration(), was_asked ? agreement : AgreementOf(candidate)));
}

}  // namespace kith::version1
