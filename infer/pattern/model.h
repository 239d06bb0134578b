// Kinds of ego that `kith discover` found, in place of the eight named patterns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "infer/pattern/features.h"
#include "kith/v1/pattern_model.pb.h"

namespace kith {

// Immutable.
class PatternModel {
 public:
  static absl::StatusOr<std::shared_ptr<const PatternModel>> From(v1::PatternModel message);
  // An error reads on from the file's name.
  static absl::StatusOr<std::shared_ptr<const PatternModel>> Parse(std::string_view text);
  std::string ToText() const;

  // From the ego to each cluster's centre.
  std::vector<double> Distances(const EgoFeatures& features) const;

  // Each cluster's: its nearest pattern's, followed by _2, _3 and so on if that is taken.
  const std::vector<std::string>& names() const { return names_; }
  const v1::PatternModel& message() const { return message_; }
  // Whether it reads only what `serve` keeps.
  bool live() const;
  std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  v1::PatternModel message_;
  std::vector<EgoFeature> features_;
  std::vector<std::string> names_;
  std::uint64_t fingerprint_ = 0;
};

// From [min, max] to [0, 1], clamped. A constant is 0.
double Scaled(double value, double min, double max);

}  // namespace kith
