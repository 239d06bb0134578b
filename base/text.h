// Small operations on users' text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kith {

bool IsUtf8(std::string_view text);

std::string_view Trimmed(std::string_view text);

// The form in which two texts are compared: without regard to case, the encoding of accents, or
// stray spaces. `text` must be valid UTF-8.
std::string Folded(std::string_view text);

// Whether it is empty, or one of the placeholders that people and programs write for no value.
bool MeansUnknown(std::string_view text);

// "Müller" becomes "Muller". Text that is not UTF-8 stays as it is.
std::string WithoutAccents(std::string_view text);

// The form in which a column, attribute or keyword is recognised: "Birth Date" is "birth_date".
std::string Keyword(std::string_view text);

// A JSON string, quotes included.
std::string AsJson(std::string_view text);
// The key of a tie or a friendship: a JSON array, so that no two pairs share one.
std::string PairAsJson(std::string_view a, std::string_view b);

// The same in every run and on every machine, unlike absl::Hash.
std::uint64_t StableHash(std::string_view text, std::uint64_t seed = 0);

}  // namespace kith
