// Dispersion inside one ego's circle, on bit rows, with the widest vectors that the CPU has.
//
// All of it rests on one identity. Two friends who are not tied add one to the dispersion of v
// exactly when v is their only common neighbour in the circle. Such a pair is a *bridge* of v.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "state/bit_matrix.h"

namespace kith {

// Of the tie between an ego and the friend in one slot.
struct TieCounts {
  std::uint32_t embeddedness = 0;
  std::uint32_t dispersion = 0;

  bool operator==(const TieCounts&) const = default;
};

// Bridges of `via` between `end` and up to 64 lower slots: 64 * word, plus each bit of `others`.
struct Bridges {
  Word others;
  std::uint16_t word, end, via;
};

// Sets both counts of every slot.
void CountCircle(const BitMatrix& rows, std::span<TieCounts> counts);

// Every bridge once, in an order that depends on the matrix alone. Valid until this thread's next
// call.
std::span<const Bridges> ListBridges(const BitMatrix& rows);

// These two add `sign` times the dispersion that some ties make. `rows`, and the embeddedness in
// `counts`, must be without those ties: call them before adding, or after removing.

// The tie s-t.
void ShiftByTie(const BitMatrix& rows, Slot s, Slot t, int sign, std::span<TieCounts> counts);
// The ties from `s`, which has no others, to each of `neighbours`.
void ShiftByFriend(const BitMatrix& rows, Slot s, std::span<const Slot> neighbours, int sign,
                   std::span<TieCounts> counts);

}  // namespace kith
