// From a ranking, declarations and the privacy rules to what Kith may say of an ego's partner.
#pragma once

#include <optional>
#include <string>

#include "kith/v1/outputs.pb.h"
#include "state/state.h"

namespace kith {

struct PartnerVerdict {
  using Kind = v1::PartnerVerdict;

  Kind::Verdict verdict = Kind::unsure;
  v1::RelationshipStatus status = v1::unknown;
  // The best candidate, even when unsure; kNobody if that one may not be named.
  ProfileId candidate = kNobody;
  double probability = 0;

  // Whom the verdict names in public.
  ProfileId named() const { return verdict == Kind::unsure ? kNobody : candidate; }
};

// Whether a partner verdict may be about, or name, the profile.
bool MayHavePartnerVerdict(const Facts& facts, ProfileId id);

// Nullopt if there is nothing to say, or Kith may not say it. A partner stays until its probability
// is `margin` below the bar, and replaces `published` only when `margin` above it.
std::optional<PartnerVerdict> JudgePartner(const State& state, ProfileId ego,
                                           const std::optional<PartnerVerdict>& published,
                                           double margin);

// Why, in a sentence that holds no id.
std::string Explain(const State& state, ProfileId ego, const PartnerVerdict& verdict);

}  // namespace kith
