#include "infer/partner/rankings.h"

#include <algorithm>
#include <cmath>

#include "base/exact_sum.h"
#include "base/parallel.h"
#include "infer/partner/measures.h"
#include "kith/v1/events.pb.h"

namespace kith {
namespace {

// A score this far below the top has a share of under one in a hundred thousand.
constexpr float kNegligible = 12;
constexpr double kSurest = 1e-4;

double LogOdds(double chance) {
  chance = std::clamp(chance, kSurest, 1 - kSurest);
  return std::log(chance / (1 - chance));
}

// Unrolled, so that the row stays in registers.
template <std::size_t kSize>
float Weigh(const std::array<float, kSize>& row, const float* weights) {
  std::array<float, 4> sums{};
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kSize; ++i) sums[i % sums.size()] += row[i] * weights[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// A large graph's circles are not in the cache.
[[gnu::always_inline]] inline void Prefetch(const Graph& graph, ProfileId ego) {
  constexpr Slot kSlotsPerLine = 8;
  for (Slot slot = 0; slot < std::min(graph.lists().degree(ego), 512U); slot += kSlotsPerLine) {
    __builtin_prefetch(&graph.lists()[ego][slot]);
    __builtin_prefetch(&graph.circle(ego).counts()[slot]);
  }
}

}  // namespace

Softmax::Softmax(std::span<const float> scores) : top_(std::ranges::max(scores)) {
  ExactSum total;
  for (const float score : scores) {
    if (score > top_ - kNegligible) total.Add(std::exp(score - top_));
  }
  total_ = total.value();
}

double Softmax::Share(float score) const { return std::exp(score - top_) / total_; }

Rankings::Rankings(State& state, std::shared_ptr<const PartnerModel> model)
    : state_(state),
      model_(std::move(model)),
      features_(state),
      rankings_(state.names().size()),
      fresh_(rankings_.size()),
      followed_(rankings_.size(), kNobody) {}

void Rankings::Adopt(std::shared_ptr<const PartnerModel> model) {
  model_ = std::move(model);
  std::ranges::fill(fresh_, 0);
}

void Rankings::Notice(const StepChanges& changes, Visit stale) {
  rankings_.resize(state_.names().size());
  fresh_.resize(rankings_.size());
  followed_.resize(rankings_.size(), kNobody);
  const auto spoil = [&](ProfileId id) {
    fresh_[id] = 0;
    stale(id);
  };
  for (const ProfileSet* ids : {&changes.circles, &changes.facts.profiles, &changes.facts.standings,
                                &changes.facts.contacts}) {
    for (const ProfileId id : *ids) spoil(id);
  }
  for (const ProfileId id : changes.circles) features_.Forget(id);
  for (const ProfileId id :
       model_->features() == FeatureSet::kLive ? changes.resized : changes.circles) {
    for (const Friend& other : state_.graph().lists()[id]) spoil(other.id);
  }
}

void Rankings::Refresh(std::span<const ProfileId> egos,
                       absl::FunctionRef<void(ProfileId, ProfileId)> moved) {
  Update(egos, moved);
  std::vector<ProfileId> asked;
  for (const ProfileId ego : egos) {
    for (const ProfileId other : {rankings_[ego].best.id, rankings_[ego].runner_up.id}) {
      if (Asks(ego, other)) asked.push_back(other);
    }
  }
  Update(asked, moved);
}

void Rankings::Update(std::span<const ProfileId> egos,
                      absl::FunctionRef<void(ProfileId, ProfileId)> moved) {
  const bool full = model_->features() == FeatureSet::kFull;
  std::vector<ProfileId> stale;
  std::vector<ProfileId> rankable;
  for (const ProfileId ego : egos) {
    if (std::exchange(fresh_[ego], 1) != 0) continue;
    stale.push_back(ego);
    state_.Track(ego, true);
    if (!full || state_.graph().TooLarge(ego)) continue;
    rankable.push_back(ego);
    for (const Friend& other : state_.graph().lists()[ego]) state_.Track(other.id, true);
  }
  if (full) features_.Prepare(rankable);

  std::vector<Ranking> ranked(stale.size());
  ParallelFor(stale.size(), full ? 4 : 512, [&](std::size_t i) {
    if (i + 1 < stale.size()) Prefetch(state_.graph(), stale[i + 1]);
    ranked[i] = Rank(stale[i]);
  });
  for (std::size_t i = 0; i < stale.size(); ++i) std::swap(rankings_[stale[i]], ranked[i]);
  for (std::size_t i = 0; i < stale.size(); ++i) {
    const Ranking& before = ranked[i];
    const Ranking& after = rankings_[stale[i]];
    if (before == after) continue;
    for (const ProfileId ego :
         {before.best.id, before.runner_up.id, after.best.id, after.runner_up.id}) {
      if (ego != kNobody && Asks(ego, stale[i])) moved(ego, stale[i]);
    }
  }
}

bool Rankings::Asks(ProfileId ego, ProfileId other) const {
  const Ranking& ranking = rankings_[ego];
  return other != kNobody && state_.Owns(ego) &&
         (followed_[ego] == other || (ranking.best.id == other && ranking.asks()));
}

void Rankings::Release(ProfileId id) {
  const auto asks_it = [&](const Friend& other) { return Asks(other.id, id); };
  if (model_->features() == FeatureSet::kFull ||
      std::ranges::any_of(state_.graph().lists()[id], asks_it)) {
    return;
  }
  state_.Track(id, false);
  features_.Forget(id);
  fresh_[id] = 0;
}

double Rankings::Probability(ProfileId ego, const Candidate& candidate) const {
  return candidate.chance == 0
             ? 0
             : Logistic(Dot(model_->message().calibration(), CalibrationRow(ego, candidate)));
}

std::array<double, kCalibrationNames.size()> Rankings::CalibrationRow(
    ProfileId ego, const Candidate& candidate) const {
  const bool asked = rankings_[ego].asks() && rankings_[ego].best.id == candidate.id;
  const bool mutual = asked && IsMutual(ego);
  return {1, LogOdds(candidate.chance), mutual ? 1.0 : 0.0,
          mutual ? LogOdds(rankings_[candidate.id].best.chance) : 0, asked && !mutual ? 1.0 : 0.0};
}

std::vector<float> Rankings::Scores(ProfileId ego) const {
  std::vector<float> scores;
  if (!state_.graph().TooLarge(ego)) Score(ego, LiveFeatures(state_, ego), scores);
  return scores;
}

Ranking Rankings::Rank(ProfileId ego) const {
  const std::span<const Friend> friends = state_.graph().lists()[ego];
  if (friends.empty() || state_.graph().TooLarge(ego)) return {};
  thread_local std::vector<float> scores;
  const LiveFeatures live(state_, ego);
  Score(ego, live, scores);

  const auto beats = [&](Slot a, Slot b) {
    return b == kNoSlot || scores[a] > scores[b] ||
           (scores[a] == scores[b] && WinsTieBreak(state_, ego, a, b));
  };
  Slot best = 0;
  Slot second = kNoSlot;
  for (Slot slot = 1; slot < friends.size(); ++slot) {
    if (beats(slot, second)) second = beats(slot, best) ? std::exchange(best, slot) : slot;
  }

  const Softmax softmax(scores);
  const bool says_so = state_.facts().profile(ego).status > v1::single;
  const double has_partner =
      says_so ? 1 : Logistic(Dot(model_->message().has_partner(), live.OfEgo(best)));
  const auto candidate = [&](Slot slot) {
    if (slot == kNoSlot) return Candidate();
    const bool evidence = state_.graph().circle(ego).counts()[slot].dispersion > 0 ||
                          state_.facts().interactions().Of(ego).contains(friends[slot].id);
    const double share = softmax.Share(scores[slot]);
    return Candidate{friends[slot].id, share, evidence ? share * has_partner : 0};
  };
  return {candidate(best), candidate(second)};
}

void Rankings::Score(ProfileId ego, const LiveFeatures& live, std::vector<float>& scores) const {
  const std::span<const TieCounts> ties = state_.graph().circle(ego).counts();
  scores.resize(ties.size());
  if (model_->features() == FeatureSet::kFull) {
    const std::vector<float> rows = features_.Rows(FeatureSet::kFull, ego);
    const std::size_t width = FeatureNames(FeatureSet::kFull).size();
    for (Slot slot = 0; slot < ties.size(); ++slot) {
      scores[slot] =
          static_cast<float>(model_->Score(std::span(rows).subspan(slot * width, width)));
    }
    return;
  }
  // The same sum as for rows, without building them.
  std::array<float, LiveFeatures::kTieNames.size() + LiveFeatures::kContactNames.size()> weights;
  std::ranges::copy(model_->message().softmax().weights(), weights.begin());
  for (Slot slot = 0; slot < ties.size(); ++slot) {
    scores[slot] = Weigh(live.OfTie(slot), weights.data());
  }
  for (const auto& [slot, row] : live.contacts()) {
    scores[slot] += Weigh(row, &weights[LiveFeatures::kTieNames.size()]);
  }
}

}  // namespace kith
