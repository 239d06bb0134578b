// Why a verdict may have moved. It travels with the profile's mark, into its change record.
#pragma once

#include <cstdint>

#include "kith/v1/outputs.pb.h"

namespace kith {

// The later outrank the earlier, so that no alert ignores the effect of an event.
enum class Cause : std::uint8_t { kNone, kModel, kBackfill, kDeclared, kGraph };

// For a change that a declaration explains. One that came with a snapshot is still backfill.
inline Cause AsDeclared(Cause cause) {
  return cause == Cause::kBackfill ? cause : Cause::kDeclared;
}

inline v1::Change::Cause ToMessage(Cause cause) {
  if (cause == Cause::kModel) return v1::Change::model;
  if (cause == Cause::kBackfill) return v1::Change::backfill;
  return cause == Cause::kDeclared ? v1::Change::declared : v1::Change::graph;
}

inline Cause FromMessage(v1::Change::Cause cause) {
  for (const Cause known : {Cause::kModel, Cause::kBackfill, Cause::kDeclared}) {
    if (ToMessage(known) == cause) return known;
  }
  return Cause::kGraph;
}

}  // namespace kith
