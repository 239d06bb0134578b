#include "infer/partner/verdict.h"

#include <cmath>

#include "infer/partner/distances.h"

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

// A confident wrong partner harms someone, so the bar is well above one half.
constexpr double kBar = 0.9;
// A margin of 0.1 keeps a published partner down to a probability of 0.12.
constexpr double kFallPerMargin = 20;
constexpr std::size_t kMaxGroups = 20;

bool MayBePredicted(const Facts& facts, ProfileId id) {
  return MayHavePartnerVerdict(facts, id) && facts.profile(id).status != v1::single;
}

}  // namespace

bool MayHavePartnerVerdict(const Facts& facts, ProfileId id) {
  return facts.Consents(id) && !facts.IsMinor(id);
}

std::optional<PartnerVerdict> JudgePartner(const State& state, const Rankings& rankings,
                                           ProfileId ego,
                                           const std::optional<PartnerVerdict>& published,
                                           double margin) {
  const Facts& facts = state.facts();
  if (!MayHavePartnerVerdict(facts, ego)) return std::nullopt;
  const Profile& profile = facts.profile(ego);
  const v1::RelationshipStatus status = profile.status;
  if (status == v1::single) return PartnerVerdict{Kind::declared, status, kNobody, 1};
  if (profile.partner != kNobody) {
    if (!MayHavePartnerVerdict(facts, profile.partner)) return PartnerVerdict{Kind::unsure, status};
    return PartnerVerdict{Kind::declared, status, profile.partner, 1};
  }
  if (state.graph().TooLarge(ego)) return PartnerVerdict{Kind::too_large, status};

  const Ranking& ranking = rankings[ego];
  if (ranking.best.id == kNobody && status == v1::unknown) return std::nullopt;
  const auto partner = [&](const Candidate& candidate) {
    const ProfileId rival = candidate == ranking.best ? ranking.runner_up.id : ranking.best.id;
    return PartnerVerdict{Kind::partner, status, candidate.id, rankings.Probability(ego, candidate),
                          MayBePredicted(facts, rival) ? rival : kNobody};
  };
  if (!MayBePredicted(facts, ranking.best.id)) return PartnerVerdict{Kind::unsure, status};
  const double probability = rankings.Probability(ego, ranking.best);
  if (rankings.IsMutual(ego) && probability >= kBar + (published ? margin * (1 - kBar) : 0)) {
    return partner(ranking.best);
  }

  // Scores waver from day to day, so a published partner stays through a slip to second place on
  // either side, and until its probability has fallen far.
  const bool may_stay = margin > 0 && published && published->verdict == Kind::partner &&
                        MayBePredicted(facts, published->candidate);
  if (const Candidate* last = may_stay ? ranking.Find(published->candidate) : nullptr;
      last && rankings[last->id].Find(ego)) {
    if (rankings.Probability(ego, *last) >= kBar * std::exp(-kFallPerMargin * margin)) {
      return partner(*last);
    }
  }
  return PartnerVerdict{Kind::unsure, status, ranking.best.id, probability};
}

PartnerReasons Explain(const State& state, const Rankings& rankings, ProfileId ego,
                       const PartnerVerdict& verdict) {
  if (verdict.verdict == Kind::declared) {
    return {fmt::format("declared {}", v1::RelationshipStatus_Name(verdict.status))};
  }
  if (verdict.verdict == Kind::too_large) return {"has too many friends to rank"};
  if (verdict.verdict == Kind::unsure) return {"no friend stands out on both sides"};

  const Slot slot = state.graph().lists().Find(ego, verdict.candidate);
  // A published verdict can be older than the graph.
  if (slot == kNoSlot || state.graph().TooLarge(ego))
    return {"the circle has changed since this verdict"};
  const Circle& circle = state.graph().circle(ego);
  PartnerReasons reasons{.sentence = "", .groups = GroupsBridged(circle, slot)};
  reasons.sentence = fmt::format("common friends: {}; separate groups among those: {}",
                                 circle.counts()[slot].embeddedness, reasons.groups.size());
  if (const std::uint32_t count =
          state.facts().interactions().Between(ego, verdict.candidate).Both(kWindows.size() - 1)) {
    reasons.sentence += fmt::format("; interactions in 90 days: {}", count);
  }
  reasons.groups.resize(std::min(reasons.groups.size(), kMaxGroups));
  // The lead over someone who is withheld would tell of that tie.
  const Candidate* const first = rankings[ego].Find(verdict.candidate);
  const Candidate* const second =
      verdict.runner_up == kNobody ? nullptr : rankings[ego].Find(verdict.runner_up);
  if (first && second) reasons.lead = first->share - second->share;
  return reasons;
}

}  // namespace kith
