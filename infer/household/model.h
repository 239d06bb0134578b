// A household model that was fitted to labels: checked when it is read, and never changed.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/status.h"
#include "infer/household/attribute_type.h"
#include "kith/v1/model.pb.h"

namespace kith {

class HouseholdModel {
 public:
  static absl::StatusOr<std::shared_ptr<const HouseholdModel>> From(v1::HouseholdModel message);
  static absl::StatusOr<std::shared_ptr<const HouseholdModel>> Parse(std::string_view text);
  std::string ToText() const;

  // From a row of the regression's inputs.
  double LogOdds(std::span<const float> row) const;
  // Whether the trees are asked too, given what the regression says.
  static bool IsInDoubt(double log_odds) { return log_odds > -5; }

  // Those that it was fitted with.
  AttributeTypes types() const;
  const v1::HouseholdModel& message() const { return message_; }
  std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  v1::HouseholdModel message_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace kith
