// A partner model: checked when it is read, and never changed afterwards.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

#include "infer/learning/scoring.h"
#include "infer/partner/features.h"

namespace kith {

inline constexpr std::array<std::string_view, 5> kCalibrationNames = {
    "one", "own_log_odds", "first_for_them", "their_log_odds", "not_first_for_them"};

class PartnerModel {
 public:
  // Fails if the message does not fit this version's features.
  static absl::StatusOr<std::shared_ptr<const PartnerModel>> From(v1::PartnerModel message);
  // Reads the text of a model file. Also fails if that is damaged, or of a newer format.
  static absl::StatusOr<std::shared_ptr<const PartnerModel>> Parse(std::string_view text);
  // The one in models/partners.model, which is built into the program.
  static const std::shared_ptr<const PartnerModel>& Default();

  std::string ToText() const;

  // One friend's score, from its row of features().
  double Score(std::span<const float> row) const;

  const v1::PartnerModel& message() const { return message_; }
  FeatureSet features() const { return features_; }
  // Differs between any two models.
  std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  v1::PartnerModel message_;
  FeatureSet features_{};
  std::uint64_t fingerprint_ = 0;
};

}  // namespace kith
