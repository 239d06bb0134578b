#pragma once

#include <string>

#include "state/facts.h"

namespace kith {

// Whether a partner verdict may be about, or name, the profile.
inline bool MayHavePartnerVerdict(const Facts& facts, ProfileId id) {
  return facts.Consents(id) && !facts.IsMinor(id);
}

// How many profiles there are, how many each privacy rule withholds, and how many have no known
// age and so count as adults.
std::string DescribeWithheld(const Facts& facts);

}  // namespace kith
