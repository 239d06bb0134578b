// What must hold of anything that a parser lets through.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "stream/codec/decoder.h"
#include "stream/codec/encoder.h"

namespace kith {

inline void Require(bool holds) {
  if (!holds) std::abort();
}

inline std::string_view AsText(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// `kith send` could pass it on, and `kith serve` would read the same ids.
inline void RequireSendable(const Event& event) {
  static EventDecoder decoder;
  const absl::StatusOr<Event> again = decoder.FromRecord(ToMessage(event).SerializeAsString());
  Require(again.ok() && again->kind == event.kind && again->id == event.id &&
          again->other == event.other);
}

}  // namespace kith
