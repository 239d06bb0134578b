// How sure a household verdict is, and why.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "infer/household/links.h"

namespace kith {

// The mean of its links to the rest of `household`. Alone, the chance that its best link is wrong.
double ProbabilityOfLivingWith(const HouseholdLinks& links, ProfileId id,
                               std::span<const ProfileId> household);

// The weightiest findings on the profile and its likeliest housemate, those in favour first.
std::vector<Evidence> EvidenceFor(const HouseholdLinks& links, ProfileId id,
                                  std::span<const ProfileId> housemates);

// A sentence that names features, and never their values.
std::string Summary(std::span<const Evidence> evidence);

}  // namespace kith
