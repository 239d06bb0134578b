#include "infer/partner/calibration.h"

#include <algorithm>
#include <cmath>

#include "infer/learning/scoring.h"

namespace kith {
namespace {

float BoundedLogOdds(double chance) {
  constexpr double kSurest = 1e-4;
  return static_cast<float>(LogOdds(std::clamp(chance, kSurest, 1 - kSurest)));
}

}  // namespace

bool IsMutual(ProfileId ego, const Ranking& own, const Ranking& theirs) {
  return own.asks && !own.overshadowed && theirs.IsTopped(ego);
}

Agreement AgreementOf(ProfileId ego, const Ranking& own, const Ranking& theirs) {
  const bool mutual = IsMutual(ego, own, theirs);
  return {1, BoundedLogOdds(own.best.chance), mutual ? 1.0F : 0,
          mutual ? BoundedLogOdds(theirs.best.chance) : 0, own.asks && !mutual ? 1.0F : 0};
}

Agreement AgreementOf(const Candidate& unasked) { return {1, BoundedLogOdds(unasked.chance)}; }

const std::vector<std::string>& HasPartnerNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all(kAgreementNames.begin(), kAgreementNames.end());
    all.emplace_back("ln_friends");
    all.insert(all.end(), TieFeatures::kNames.begin(), TieFeatures::kNames.end());
    return all;
  }();
  return names;
}

TieEvidence EvidenceOf(const Ego& ego, const TieFeatures& features, Slot best) {
  TieEvidence evidence = {std::log(static_cast<float>(ego.friends.size()))};
  std::ranges::copy(features.All(best), evidence.begin() + 1);
  return evidence;
}

float Weigh(const v1::Calibration& calibration, const TieEvidence& evidence) {
  return static_cast<float>(Dot(calibration.has_partner(), evidence, kAgreementNames.size()));
}

double ChanceOfAPartner(const v1::Calibration& calibration, const Agreement& agreement,
                        float evidence) {
  return Logistic(Dot(calibration.has_partner(), agreement) + evidence);
}

double ChanceOfAHit(const v1::Calibration& calibration, const Agreement& agreement) {
  return std::min(Logistic(Dot(calibration.hit(), agreement)), calibration.best_hit_rate());
}

}  // namespace kith
