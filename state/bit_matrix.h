// The ties among one ego's friends: a square, symmetric matrix with a row of bits per slot.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "state/friend_lists.h"

namespace kith {

using Word = std::uint64_t;

template <class Visit>
void ForEachBit(Word word, Slot first, Visit&& visit) {
  for (; word != 0; word &= word - 1) visit(first + static_cast<Slot>(std::countr_zero(word)));
}

class BitMatrix {
 public:
  // So that a slot fits in 16 bits.
  static constexpr Slot kMaxSize = 1 << 16;
  // A vector load may start at any word of any row, and run this far past the last.
  static constexpr std::size_t kPaddingWords = 7;

  static constexpr std::size_t WordsFor(Slot size) { return (std::size_t{size} + 63) / 64; }

  BitMatrix() = default;
  explicit BitMatrix(Slot size);

  Slot size() const { return size_; }
  // The distance between rows. Bits past size() are zero.
  std::size_t stride() const { return stride_; }
  const Word* Row(Slot s) const { return bits_.data() + s * std::size_t{stride_}; }
  Word* Row(Slot s) { return bits_.data() + s * std::size_t{stride_}; }

  bool Tied(Slot s, Slot t) const { return (Row(s)[t / 64] >> (t % 64) & 1) != 0; }
  void Flip(Slot s, Slot t) {
    Row(s)[t / 64] ^= Word{1} << (t % 64);
    Row(t)[s / 64] ^= Word{1} << (s % 64);
  }

  template <class Visit>
  void ForEachTied(Slot s, Visit&& visit) const {
    for (Slot word = 0; word < WordsFor(size_); ++word) ForEachBit(Row(s)[word], word * 64, visit);
  }

  // Adds a last slot, with no ties.
  void Append();
  // Drops a slot that has no ties. The last slot takes its place.
  void Remove(Slot s);

 private:
  std::vector<Word> bits_;
  Slot size_ = 0;
  std::uint32_t stride_ = 0;
};

}  // namespace kith
