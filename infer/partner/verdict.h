// From rankings, declarations and the privacy rules to what Kith may say of an ego's partner.
#pragma once

#include <optional>
#include <string>

#include "infer/partner/rankings.h"
#include "kith/v1/outputs.pb.h"

namespace kith {

struct PartnerVerdict {
  using Kind = v1::PartnerVerdict;

  Kind::Verdict verdict = Kind::unsure;
  v1::RelationshipStatus status = v1::unknown;
  // The best candidate, even when unsure; kNobody if that one may not be named.
  ProfileId candidate = kNobody;
  double probability = 0;
  // With a `partner` verdict, if that one may be named.
  ProfileId runner_up = kNobody;

  // Whom the verdict names in public as the partner.
  ProfileId named() const { return verdict == Kind::unsure ? kNobody : candidate; }
};

// Whether a partner verdict may be about, or name, the profile.
bool MayHavePartnerVerdict(const Facts& facts, ProfileId id);

// Nullopt if there is nothing to say, or Kith may not say it. The ego's ranking must be fresh.
// The margin makes it harder to replace `published`.
std::optional<PartnerVerdict> JudgePartner(const State& state, const Rankings& rankings,
                                           ProfileId ego,
                                           const std::optional<PartnerVerdict>& published,
                                           double margin);

struct PartnerReasons {
  std::string sentence;  // holds no id
  std::optional<double> lead{};
  std::vector<std::uint32_t> groups{};
};

PartnerReasons Explain(const State& state, const Rankings& rankings, ProfileId ego,
                       const PartnerVerdict& verdict);

}  // namespace kith
