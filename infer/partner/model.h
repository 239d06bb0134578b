// A partner model: checked when it is read, and never changed afterwards.
#pragma once

#include <memory>
#include <string>

#include "base/status.h"
#include "kith/v1/model.pb.h"

namespace kith {

class PartnerModel {
 public:
  // Fails if the message does not fit this version's features.
  static absl::StatusOr<std::shared_ptr<const PartnerModel>> From(v1::PartnerModel message);
  // Reads the text of a model file. Also fails if that is damaged, or of a newer format.
  static absl::StatusOr<std::shared_ptr<const PartnerModel>> Parse(std::string_view text);
  // The one in models/partners.model, which is built into the program. It only ranks.
  static const std::shared_ptr<const PartnerModel>& Default();

  std::string ToText() const;

  const v1::PartnerModel& message() const { return message_; }
  bool is_version1() const { return !message_.has_predictor(); }
  // Whether it gives probabilities, and so partners.
  bool calibrated() const {
    return message_.predictor().has_calibration() || (is_version1() && message_.calibrated());
  }
  // Differs between any two models.
  std::uint64_t fingerprint() const { return fingerprint_; }
  // `default`, `trained` or `learned`, a dash, and part of the fingerprint.
  const std::string& name() const { return name_; }
  // Its name, what it was fitted on, and what it assumes.
  std::string Describe() const;

 private:
  static absl::StatusOr<std::shared_ptr<const PartnerModel>> From(v1::PartnerModel message,
                                                                  std::string_view origin);

  v1::PartnerModel message_;
  std::uint64_t fingerprint_ = 0;
  std::string name_;
};

}  // namespace kith
