// Near matches of names and addresses. All text here is already folded.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace kith {

// Enough of a text to rule out nearly every near match without reading it.
struct Sketch {
  static Sketch Of(std::string_view text);

  bool MayBeNear(const Sketch& other) const {
    if (digits != other.digits) return false;
    const int longer_by = std::abs(length - other.length);
    if (longer_by <= 1 && std::popcount(odd_letters ^ other.odd_letters) <= 2) return true;
    const Sketch& shorter = length < other.length ? *this : other;
    if (initials != other.initials || !shorter.abbreviated) return false;
    // An abbreviation has few pairs of letters that its word lacks.

    return longer_by > 0 &&
           std::popcount(shorter.letter_pairs & (letter_pairs ^ other.letter_pairs)) <= 4;
  }

  std::uint64_t letter_pairs = 0;  // a bit for each, within words
  std::uint32_t odd_letters = 0;   // a bit for each that occurs an odd number of times
  std::uint16_t digits = 0;        // a hash of them in order
  std::uint8_t initials : 7 = 0;   // a hash of them
  bool abbreviated : 1 = false;    // it has several words, and one may be cut short
  std::uint8_t length = 0;         // in letters
};

// Whether two texts differ only in accents and punctuation, in one slip of a letter, or in words
// that are cut short, as "St" for "Street". Digits must agree: number 13 is the house next door.
bool AreNear(std::string_view a, std::string_view b);

// The same for most spellings of one text.
std::uint64_t SpellingKey(std::string_view text);

}  // namespace kith
