#include "infer/partner/verdict.h"

#include <algorithm>

#include "infer/partner/distances.h"

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

// A confident wrong partner harms someone, so the bar is well above one half.
constexpr double kBar = 0.9;
// A margin of 0.1 keeps a published partner down to one half, and no margin keeps one below that.
constexpr double kFallPerMargin = 4, kLowestKept = 0.5;
// It also keeps a closest friend until another has overtaken them by half a unit.
constexpr double kLeadLostPerMargin = 25;
constexpr std::size_t kMaxGroups = 20;

class Judge {
 public:
  Judge(const Rankings& rankings, ProfileId ego, const std::optional<PartnerVerdict>& published,
        double margin)
      : rankings_(rankings), ego_(ego), published_(published), margin_(margin) {}

  bool FindsPartner(std::optional<double> probability) const {
    if (!probability) return false;
    const double entry = kBar + (published_ ? margin_ * (1 - kBar) : 0);
    if (rankings_.IsMutual(ego_) && *probability >= entry) return true;
    return Kept() == own().best.id && published_->verdict == Kind::partner &&
           *probability >= std::max(kLowestKept, kBar - kFallPerMargin * margin_);
  }

  ProfileId FindClosest() const {
    if (rankings_.IsMutual(ego_) && LesserLead(own().best.id) >= kClearLead) return own().best.id;
    const ProfileId kept = Kept();
    const bool stays =
        kept != kNobody && LesserLead(kept) >= kClearLead - kLeadLostPerMargin * margin_;
    return stays ? kept : kNobody;
  }

 private:
  const Ranking& own() const { return rankings_[ego_]; }

  // Scores waver from day to day, so whoever is published stays in the running while each is among
  // the other's best two.
  ProfileId Kept() const {
    if (margin_ == 0 || !published_ || published_->verdict == Kind::declared) return kNobody;
    const ProfileId last = published_->named();
    return last != kNobody && own().Find(last) && rankings_[last].Find(ego_) ? last : kNobody;
  }

  float LesserLead(ProfileId other) const {
    return std::min(own().Find(other)->lead, rankings_[other].Find(ego_)->lead);
  }

  const Rankings& rankings_;
  ProfileId ego_;
  const std::optional<PartnerVerdict>& published_;
  double margin_;
};

}  // namespace

std::optional<PartnerVerdict> JudgePartner(const State& state, const Rankings& rankings,
                                           ProfileId ego,
                                           const std::optional<PartnerVerdict>& published,
                                           double margin) {
  const Facts& facts = state.facts();
  const auto [nameable, status, declared] = Standing::Of(facts, ego);
  if (!nameable) return std::nullopt;
  if (status == v1::single || MayHavePartnerVerdict(facts, declared)) {
    return PartnerVerdict{Kind::declared, status, declared, 1};
  }
  if (state.graph().TooLarge(ego)) return PartnerVerdict{Kind::too_large, status};

  const Ranking& ranking = rankings[ego];
  if (ranking.best.id == kNobody) {
    // Someone whose friends are all withheld must look like someone who has none.
    const bool has_friends = std::ranges::any_of(state.graph().lists()[ego], [&](Friend other) {
      return MayHavePartnerVerdict(facts, other.id);
    });
    if (status == v1::unknown && !has_friends) return std::nullopt;
    return PartnerVerdict{Kind::unsure, status};
  }

  PartnerVerdict verdict{Kind::unsure, status, ranking.best.id,
                         rankings.Probability(ego, ranking.best.id)};
  if (declared != kNobody)
    return verdict;  // that partner is withheld, and nobody takes their place
  const Judge judge(rankings, ego, published, margin);
  if (judge.FindsPartner(verdict.probability)) {
    verdict.verdict = Kind::partner;
  } else if (const ProfileId closest = judge.FindClosest(); closest != kNobody) {
    verdict.verdict = Kind::closest;
    verdict.candidate = closest;
    verdict.probability = rankings.Probability(ego, closest);
  } else {
    return verdict;
  }
  verdict.runner_up = verdict.candidate == ranking.best.id ? ranking.runner_up.id : ranking.best.id;
  return verdict;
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
  const std::vector<RankedFriend> closest = rankings.Closest(ego, kShortList);
  const auto first = std::ranges::find(closest, verdict.candidate, &RankedFriend::id);
  const auto second = std::ranges::find(closest, verdict.runner_up, &RankedFriend::id);
  if (first != closest.end() && second != closest.end())
    reasons.lead = first->share - second->share;
  return reasons;
}

}  // namespace kith
