// The models that a user has fitted. Each is null where the default holds.
#pragma once

#include <cstdint>
#include <memory>

namespace kith {

class HouseholdModel;
class PartnerModel;
class PatternModel;

struct Models {
  const std::shared_ptr<const PartnerModel>& PartnersOrDefault() const;
  // Differs between any two sets.
  std::uint64_t fingerprint() const;

  std::shared_ptr<const PartnerModel> partners{};
  std::shared_ptr<const HouseholdModel> households{};
  std::shared_ptr<const PatternModel> patterns{};
};

}  // namespace kith
