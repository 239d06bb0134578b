// The probability that an ego's best candidate is its partner: that the ego has a partner at all,
// times that the ranking has found them. Declared couples show the second directly. The first also
// needs to know how many people have a partner.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "infer/partner/ranking.h"

namespace kith {

// What the rankings at both ends of the best tie say of it.
inline constexpr std::array<std::string_view, 5> kAgreementNames = {
    "one", "own_log_odds", "first_for_them", "their_log_odds", "not_first_for_them"};
using Agreement = std::array<float, kAgreementNames.size()>;

// `theirs` is the ranking of the ego's best. It is read only if the ego asks.
bool IsMutual(ProfileId ego, const Ranking& own, const Ranking& theirs);
Agreement AgreementOf(ProfileId ego, const Ranking& own, const Ranking& theirs);
Agreement AgreementOf(const Candidate& unasked);

// Whether someone has a partner at all is told from the agreement, and then from these: the size of
// their circle, and the features of their best tie.
using TieEvidence = std::array<float, 1 + TieFeatures::kNames.size()>;
const std::vector<std::string>& HasPartnerNames();
TieEvidence EvidenceOf(const Ego& ego, const TieFeatures& features, Slot best);
// For Ranking::evidence.
float Weigh(const v1::Calibration& calibration, const TieEvidence& evidence);

double ChanceOfAPartner(const v1::Calibration& calibration, const Agreement& agreement,
                        float evidence);
// Given that the ego has a partner.
double ChanceOfAHit(const v1::Calibration& calibration, const Agreement& agreement);

}  // namespace kith
