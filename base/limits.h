// The limits on input. A record past one is a bad record; docs/inputs.md lists them for users.
#pragma once

#include <cstddef>

namespace kith {

inline constexpr std::size_t kMaxIdBytes = 256;  // also an attribute's name, a kind, a household
inline constexpr std::size_t kMaxRecordBytes = 1 << 20;
// A longer record is still searched, up to this size, for an erasure, an opt-out or an age.
inline constexpr std::size_t kMaxSalvagedBytes = 64 << 20;
inline constexpr std::size_t kMaxAttributes = 1'000;
inline constexpr std::size_t kMaxAttributeBytes = 64 << 10;
inline constexpr std::size_t kMaxWeight = 1'000'000'000;
inline constexpr std::size_t kMaxJsonDepth = 32;
inline constexpr std::size_t kMaxLinesAboveHeader = 1'000;

}  // namespace kith
