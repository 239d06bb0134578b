// From rankings, declarations and the privacy rules to what Kith may say of an ego's partner.
#pragma once

#include <optional>
#include <string>

#include "infer/partner/rankings.h"
#include "infer/withheld.h"
#include "kith/v1/outputs.pb.h"

namespace kith {

struct PartnerVerdict {
  using Kind = v1::PartnerVerdict;

  // Whom the verdict names in public: as the partner, as the closest friend, or as either.
  ProfileId partner() const { return verdict == Kind::closest ? kNobody : named(); }
  ProfileId closest() const { return verdict == Kind::closest ? candidate : kNobody; }
  ProfileId named() const { return verdict == Kind::unsure ? kNobody : candidate; }

  Kind::Verdict verdict = Kind::unsure;
  v1::RelationshipStatus status = v1::unknown;
  // The best friend who may be named, even when unsure.
  ProfileId candidate = kNobody;
  // That the candidate is the partner, where that is known.
  std::optional<double> probability{};
  // With `partner` and `closest`.
  ProfileId runner_up = kNobody;
};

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
