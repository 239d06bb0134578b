// For invariants that guard what is published. They are checked in every build: to stop costs a
// restart, and a wrong record would stay.
#pragma once

#include <source_location>

#define KITH_CHECK(condition) ((condition) ? void() : ::kith::FailCheck(#condition))

namespace kith {

[[noreturn]] void FailCheck(const char* condition,
                            std::source_location where = std::source_location::current());

}  // namespace kith
