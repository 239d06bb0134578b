#include "infer/partner/rankings.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "infer/partner/calibration.h"
#include "infer/partner/version1/ranker.h"
#include "infer/withheld.h"

namespace kith {
namespace {

// A large graph's circles are not in the cache.
[[gnu::always_inline]] inline void Prefetch(const Graph& graph, ProfileId ego) {
  constexpr Slot kSlotsPerLine = 8;
  for (Slot slot = 0; slot < std::min(graph.lists().degree(ego), 512U); slot += kSlotsPerLine) {
    __builtin_prefetch(&graph.lists()[ego][slot]);
    __builtin_prefetch(&graph.circle(ego).counts()[slot]);
  }
}

}  // namespace

Rankings::Rankings(State& state, std::shared_ptr<const PartnerModel> model)
    : state_(state),
      rankings_(state.names().size()),
      fresh_(rankings_.size()),
      followed_(rankings_.size(), kNobody) {
  Adopt(std::move(model));
}

Rankings::~Rankings() = default;

void Rankings::Adopt(std::shared_ptr<const PartnerModel> model) {
  version1_ =
      model->is_version1() ? std::make_unique<version1::Ranker>(state_, model->message()) : nullptr;
  model_ = std::move(model);
  std::ranges::fill(fresh_, 0);
}

void Rankings::Notice(const StepChanges& changes, Visit by_events, Visit by_declarations) {
  rankings_.resize(state_.names().size());
  fresh_.resize(rankings_.size());
  followed_.resize(rankings_.size(), kNobody);
  const auto spoil = [&](const ProfileSet& ids, Visit stale) {
    for (const ProfileId id : ids) {
      fresh_[id] = 0;
      stale(id);
    }
  };
  const auto spoil_friends = [&](const ProfileSet& ids, Visit stale) {
    for (const ProfileId id : ids) {
      for (const Friend& other : state_.graph().lists()[id]) {
        fresh_[other.id] = 0;
        stale(other.id);
      }
    }
  };
  const FactChanges& facts = changes.facts;
  for (const ProfileSet* ids :
       {&changes.circles, &facts.profiles, &facts.standings, &facts.contacts}) {
    spoil(*ids, by_events);
  }
  spoil_friends(ReadsOtherCircles() ? changes.circles : changes.resized, by_events);
  spoil_friends(facts.standings, by_events);
  spoil(facts.declarations, by_declarations);
  spoil_friends(facts.declarations, by_declarations);
  if (!version1_) return;
  for (const ProfileId id : changes.circles) version1_->Forget(id);
}

void Rankings::Refresh(std::span<const ProfileId> egos, Moved moved) {
  Update(egos, moved);
  std::vector<ProfileId> asked;
  for (const ProfileId ego : egos) {
    for (const ProfileId other : {rankings_[ego].best.id, rankings_[ego].runner_up.id}) {
      if (Asks(ego, other)) asked.push_back(other);
    }
  }
  Update(asked, moved);
}

void Rankings::Update(std::span<const ProfileId> egos, Moved moved) {
  std::vector<ProfileId> stale;
  for (const ProfileId ego : egos) {
    if (std::exchange(fresh_[ego], 1) != 0) continue;
    stale.push_back(ego);
    state_.Track(ego, true);
  }
  if (version1_) version1_->Prepare(stale);

  std::vector<Ranking> ranked(stale.size());
  ParallelFor(stale.size(), ReadsOtherCircles() ? 4 : 128, [&](std::size_t i) {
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
         (followed_[ego] == other || (ranking.best.id == other && ranking.asks));
}

bool Rankings::ReadsOtherCircles() const { return version1_ && version1_->reads_other_circles(); }

void Rankings::Release(ProfileId id) {
  const auto asks_it = [&](const Friend& other) { return Asks(other.id, id); };
  if (ReadsOtherCircles() || std::ranges::any_of(state_.graph().lists()[id], asks_it)) return;
  state_.Track(id, false);
  fresh_[id] = 0;
}

Prospect Rankings::ProspectOf(ProfileId ego, ProfileId other) const {
  const Prospect prospect = Standing::Of(state_.facts(), other).ProspectFor(ego);
  const bool corrected = prospect == Prospect::kOpen && state_.facts().AreNotPartners(ego, other);
  return corrected ? Prospect::kRuledOut : prospect;
}

bool Rankings::Precedes(ProfileId a, ProfileId b) const {
  return state_.names()[a] < state_.names()[b];
}

bool Rankings::IsMutual(ProfileId ego) const {
  return kith::IsMutual(ego, rankings_[ego], rankings_[rankings_[ego].best.id]);
}

std::optional<double> Rankings::Probability(ProfileId ego, ProfileId candidate) const {
  if (!model_->calibrated()) return std::nullopt;
  const Ranking& own = rankings_[ego];
  const Agreement agreement = candidate == own.best.id ? AgreementOf(ego, own, rankings_[candidate])
                                                       : AgreementOf(own.runner_up);
  if (version1_) return version1_->Probability(*own.Find(candidate), agreement);
  const v1::Calibration& calibration = model_->message().predictor().calibration();
  const bool says_so = state_.facts().profile(ego).status > v1::single;
  return ChanceOfAHit(calibration, agreement) *
         (says_so ? 1 : ChanceOfAPartner(calibration, agreement, own.evidence));
}

std::vector<float> Rankings::Scores(ProfileId ego) const {
  std::vector<float> scores;
  // Other egos' circles are at hand only while the ranking is fresh.
  if (state_.graph().TooLarge(ego) || (ReadsOtherCircles() && fresh_[ego] == 0)) return scores;
  if (version1_) return version1_->Scores(ego);
  const std::vector<Traffic> traffic = TrafficOf(state_, ego);
  const Ego view = EgoOf(ego, traffic);
  ScoreFriends(model_->message().predictor(), view, TieFeatures(view), scores);
  return scores;
}

std::vector<RankedFriend> Rankings::Closest(ProfileId ego, std::size_t most) const {
  if (!MayHavePartnerVerdict(state_.facts(), ego)) return {};
  const Ego view = EgoOf(ego, {});
  std::vector<float> scores = Scores(ego);
  for (Slot slot = 0; slot < scores.size(); ++slot) {
    if (!MayHavePartnerVerdict(state_.facts(), view.friends[slot].id)) scores[slot] = -INFINITY;
  }
  std::vector<Slot> room(std::min(most, scores.size()));
  std::vector<RankedFriend> closest;
  if (room.empty()) return closest;
  const Softmax softmax(scores);
  for (const Slot slot : view.Top(scores, room)) {
    closest.push_back({view.friends[slot].id, softmax.Share(scores[slot])});
  }
  return closest;
}

Ego Rankings::EgoOf(ProfileId id, std::span<const Traffic> traffic) const {
  const Graph& graph = state_.graph();
  return {id, graph.lists()[id], graph.circle(id), traffic, state_.size_classes(), *this};
}

Ranking Rankings::Rank(ProfileId id) const {
  if (state_.graph().lists().degree(id) == 0 || state_.graph().TooLarge(id)) return {};
  const std::vector<Traffic> traffic = TrafficOf(state_, id);
  const Ego ego = EgoOf(id, traffic);
  if (version1_) return version1_->Rank(ego);
  const v1::PartnerPredictor& predictor = model_->message().predictor();
  const TieFeatures features(ego);
  auto [ranking, best, runner_up] =
      RankFriends(predictor, ego, features, predictor.has_calibration());
  if (predictor.has_calibration() && best != kNoSlot) {
    ranking.evidence = Weigh(predictor.calibration(), EvidenceOf(ego, features, best));
  }
  return ranking;
}

}  // namespace kith
