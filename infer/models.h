// The models that a user has fitted, or Kith has learned. Each is null where the default holds.
#pragma once

#include <cstdint>
#include <memory>

namespace kith {

class HouseholdModel;
class PartnerModel;
class PatternModel;

// Of people with a partner, where too few declare `single` to measure it.
inline constexpr double kDefaultPartneredShare = 0.5;

struct Models {
  const std::shared_ptr<const PartnerModel>& PartnersOrDefault() const;
  // Differs between any two sets of the user's models.
  std::uint64_t fingerprint() const;

  std::shared_ptr<const PartnerModel> partners{};
  std::shared_ptr<const HouseholdModel> households{};
  std::shared_ptr<const PatternModel> patterns{};
  // From this network's declarations. It gives way to the user's.
  std::shared_ptr<const PartnerModel> learned_partners{};
};

}  // namespace kith
