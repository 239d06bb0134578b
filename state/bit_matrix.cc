#include "state/bit_matrix.h"

#include <algorithm>

#include "base/growth.h"

namespace kith {

BitMatrix::BitMatrix(Slot size)
    : bits_(size * WordsFor(size) + kPaddingWords),
      size_(size),
      stride_(static_cast<std::uint32_t>(WordsFor(size))) {}

void BitMatrix::Append() {
  const Slot size = size_ + 1;
  if (WordsFor(size) > stride_ || size * stride() + kPaddingWords > bits_.size()) {
    const auto rows = static_cast<Slot>(WithRoomToGrow(size));
    const std::size_t stride = std::max(WordsFor(size), size > 512 ? WordsFor(rows) : 0);
    std::vector<Word> grown(rows * stride + kPaddingWords);
    for (Slot s = 0; s < size_; ++s) std::copy_n(Row(s), WordsFor(size_), &grown[s * stride]);
    bits_ = std::move(grown);
    stride_ = static_cast<std::uint32_t>(stride);
  }
  size_ = size;
}

void BitMatrix::Remove(Slot s) {
  const Slot last = size_ - 1;
  ForEachTied(last, [&](Slot t) {
    Flip(last, t);
    Flip(s, t);
  });
  size_ = last;
}

}  // namespace kith
