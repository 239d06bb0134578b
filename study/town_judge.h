// Checks Kith's changes against what really happened in a simulated town.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "kith/v1/outputs.pb.h"
#include "study/town.h"

namespace kith {

class TownJudge {
 public:
  // `truth` must outlive it.
  explicit TownJudge(const TownTruth& truth);

  // The couple that the profile is in at that time, if any.
  const TownTruth::Couple* CoupleOf(const std::string& id, Time time) const;

  // A partner found is right if they are a couple, and one lost if they were and are no longer. A
  // household change is right if someone moved in or out within 60 days. Patterns have no truth.
  std::optional<bool> IsRight(const v1::Change& change) const;

 private:
  absl::flat_hash_map<std::string, std::vector<const TownTruth::Couple*>> couples_;
  absl::flat_hash_map<std::string, const TownTruth::Resident*> residents_;
};

}  // namespace kith
