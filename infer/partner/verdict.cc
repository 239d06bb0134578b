#include "infer/partner/verdict.h"

#include "infer/partner/ranking.h"

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

constexpr double kBar = 0.7;

bool MayBePredicted(const Facts& facts, ProfileId id) {
  return MayHavePartnerVerdict(facts, id) && facts.profile(id).status != v1::single;
}

}  // namespace

bool MayHavePartnerVerdict(const Facts& facts, ProfileId id) {
  return facts.Consents(id) && !facts.IsMinor(id);
}

std::optional<PartnerVerdict> JudgePartner(const State& state, ProfileId ego,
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

  const Candidate best = RankFriends(state, ego).front();
  if (best.id == kNobody && status == v1::unknown) return std::nullopt;
  if (!MayBePredicted(facts, best.id)) return PartnerVerdict{Kind::unsure, status};
  double bar = kBar;
  if (published) bar += published->named() == best.id ? -margin : margin;
  return PartnerVerdict{best.probability >= bar ? Kind::partner : Kind::unsure, status, best.id,
                        best.probability};
}

std::string Explain(const State& state, ProfileId ego, const PartnerVerdict& verdict) {
  if (verdict.verdict == Kind::declared) {
    return fmt::format("declared {}", v1::RelationshipStatus_Name(verdict.status));
  }
  if (verdict.verdict == Kind::too_large) return "has too many friends to rank";
  if (verdict.verdict == Kind::unsure) return "no friend stands out";
  const Slot slot = state.graph().lists().Find(ego, verdict.candidate);
  const TieCounts tie = state.graph().circle(ego).counts()[slot];
  return fmt::format("they share {} friends, and nothing else connects {} pairs of those",
                     tie.embeddedness, tie.dispersion);
}

}  // namespace kith
