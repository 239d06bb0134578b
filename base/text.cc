#include "base/text.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <simdjson.h>
#include <utf8proc.h>
#include <xxhash.h>

namespace kith {

bool IsUtf8(std::string_view text) {
  return std::ranges::all_of(text, absl::ascii_isascii) || simdjson::validate_utf8(text);
}

std::string_view Trimmed(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

std::string Folded(std::string_view text) {
  std::string folded(text);
  if (std::ranges::all_of(text, absl::ascii_isascii)) {
    absl::AsciiStrToLower(&folded);
  } else {
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> result(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(folded.c_str())),
        std::free);
    if (result) folded = reinterpret_cast<const char*>(result.get());
  }
  absl::RemoveExtraAsciiWhitespace(&folded);
  return folded;
}

bool MeansUnknown(std::string_view text) {
  // Na, Nan, Nat and Null are also names, so those count only as programs spell them.
  static constexpr std::array<std::string_view, 6> kAsTyped = {"NA",  "NaN",  "nan",
                                                               "NaT", "NULL", "null"};
  static constexpr std::array<std::string_view, 11> kInAnyCase = {
      "unknown", "n/a",     "none",    "<na>",   "\\n",  "#n/a",
      "#ref!",   "#value!", "#div/0!", "#name?", "#num!"};
  text = Trimmed(text);
  if (!text.empty() && absl::ascii_isdigit(text.front())) return false;
  return text.find_first_not_of("-?. ") == std::string_view::npos ||
         std::ranges::count(kAsTyped, text) > 0 ||
         std::ranges::any_of(kInAnyCase, [&](std::string_view word) {
           return std::ranges::equal(text, word, {}, absl::ascii_tolower);
         });
}

std::string WithoutAccents(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return std::string(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(bytes), size);
}

std::string Keyword(std::string_view text) {
  std::string keyword = Folded(text);
  std::ranges::replace_if(keyword, [](char c) { return c == ' ' || c == '-'; }, '_');
  return keyword;
}

std::string AsJson(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    if (static_cast<unsigned char>(c) < 0x20) {
      json += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  return json + '"';
}

std::string PairAsJson(std::string_view a, std::string_view b) {
  return fmt::format("[{},{}]", AsJson(a), AsJson(b));
}

std::uint64_t StableHash(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace kith
