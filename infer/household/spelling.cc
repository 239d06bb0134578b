#include "infer/household/spelling.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "base/text.h"

namespace kith {
namespace {

constexpr std::size_t kShortestWithTypo = 4;  // "Li" and "Lu" are two names
constexpr std::size_t kLongestCompared = 200;

bool IsDigit(char c) { return absl::ascii_isdigit(c); }

// Words and numbers, without accents, with one space between.
std::string Plain(std::string_view text) {
  std::string plain = WithoutAccents(text.size() > kLongestCompared ? "" : text);
  std::erase(plain, '\'');
  std::ranges::replace_if(plain, absl::ascii_ispunct, ' ');
  absl::RemoveExtraAsciiWhitespace(&plain);
  return plain;
}

std::string Digits(std::string_view text) {
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), IsDigit);
  return digits;
}

std::string Joined(std::string text) {
  std::erase(text, ' ');
  return text;
}

// Each with all its bytes.
absl::InlinedVector<std::uint32_t, 32> Letters(std::string_view text) {
  absl::InlinedVector<std::uint32_t, 32> letters;
  for (const unsigned char byte : text) {
    if (letters.empty() || (byte & 0xc0) != 0x80) letters.push_back(0);
    letters.back() = letters.back() << 8 | byte;
  }
  return letters;
}

// Whether at most one letter is added, dropped or changed, or two are swapped.
bool WithinOneSlip(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b) {
  if (std::max(a.size(), b.size()) < kShortestWithTypo) return false;
  const auto start = std::ranges::mismatch(a, b).in1 - a.begin();
  a = a.subspan(start);
  b = b.subspan(start);
  const auto end = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  const std::size_t ours = a.size() - end;
  const std::size_t theirs = b.size() - end;
  return std::max(ours, theirs) <= 1 || (ours == 2 && theirs == 2 && a[0] == b[1] && a[1] == b[0]);
}

// Such as "st", "ave" and "blvd".
bool MayBeCutShort(absl::string_view word) {
  return !IsDigit(word.front()) &&
         (word.size() <= 3 ||
          (word.size() == 4 && word.find_first_of("aeiou") == absl::string_view::npos));
}

bool Abbreviates(absl::string_view part, absl::string_view word) {
  if (!MayBeCutShort(part) || part.front() != word.front()) return false;
  for (const char letter : word) {
    if (!part.empty() && part.front() == letter) part.remove_prefix(1);
  }
  return part.empty();
}

bool DifferByAbbreviations(const std::string& a, const std::string& b) {
  const std::vector<absl::string_view> ours = absl::StrSplit(a, ' ');
  const std::vector<absl::string_view> theirs = absl::StrSplit(b, ' ');
  if (ours.size() != theirs.size()) return false;
  bool anchored = false;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (!Abbreviates(ours[i], theirs[i]) && !Abbreviates(theirs[i], ours[i]) &&
        ours[i] != theirs[i]) {
      return false;
    }
    anchored |= ours[i] == theirs[i] && !IsDigit(ours[i].front());
  }
  return anchored;
}

}  // namespace

Sketch Sketch::Of(std::string_view text) {
  const auto scrambled = [](std::uint64_t number) { return number * 0x9e3779b97f4a7c15; };
  Sketch sketch;
  std::uint64_t previous = ' ';
  std::uint64_t initials = 0;
  const std::string plain = Plain(text);
  for (const std::uint32_t letter : Letters(plain)) {
    const std::uint64_t before = std::exchange(previous, letter);
    if (letter == ' ') continue;
    if (before == ' ') initials = scrambled(initials + letter);
    if (letter >= '0' && letter <= '9') sketch.digits = sketch.digits * 31 + letter;
    sketch.letter_pairs |= std::uint64_t{1} << (scrambled(before << 32 | letter) >> 58);
    sketch.odd_letters ^= 1U << letter % 32;
    ++sketch.length;
  }
  sketch.initials = initials >> 57;
  for (const absl::string_view word : absl::StrSplit(plain, ' ')) {
    sketch.abbreviated |= word.size() < plain.size() && MayBeCutShort(word);
  }
  return sketch;
}

bool AreNear(std::string_view a, std::string_view b) {
  const std::string ours = Plain(a);
  const std::string theirs = Plain(b);
  if (ours.empty() || theirs.empty() || Digits(ours) != Digits(theirs)) return false;
  return Joined(ours) == Joined(theirs) || DifferByAbbreviations(ours, theirs) ||
         WithinOneSlip(Letters(ours), Letters(theirs));
}

// Where there is a number, that and the next few letters say enough.
std::uint64_t SpellingKey(std::string_view text) {
  constexpr std::size_t kLettersAfterNumber = 5;
  std::string letters = Joined(Plain(text));
  if (letters.empty()) return StableHash(text);
  const std::string digits = Digits(letters);
  std::erase_if(letters, IsDigit);
  return StableHash(digits.empty() ? letters : digits + letters.substr(0, kLettersAfterNumber));
}

}  // namespace kith
