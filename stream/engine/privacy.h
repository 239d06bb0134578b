// Changes that were true when they were made, and that an erasure or an opt-out has since
// overtaken.
#pragma once

#include <algorithm>
#include <array>

#include "infer/withheld.h"
#include "kith/v1/outputs.pb.h"

namespace kith {

inline bool MayBeShown(const Facts& facts, const v1::Change& change) {
  if (change.kind() >= v1::Change::household_joined &&
      change.kind() <= v1::Change::pattern_changed) {
    return facts.Consents(facts.names().Find(change.id()));
  }
  return std::ranges::all_of(
      std::array{&change.id(), &change.before(), &change.after()}, [&](const std::string* name) {
        return name->empty() || MayHavePartnerVerdict(facts, facts.names().Find(*name));
      });
}

}  // namespace kith
