#pragma once

#include <string>

#include "state/facts.h"

namespace kith {

// How many profiles there are, how many each privacy rule withholds, and how many have no known
// age and so count as adults.
std::string DescribeWithheld(const Facts& facts);

}  // namespace kith
