#include "stream/files/accidents.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace kith {
namespace {

template <std::size_t kCount>
bool IsAmong(std::string_view word, const std::array<std::string_view, kCount>& words) {
  return std::ranges::find(words, word) != words.end();
}

bool IsErrorCell(std::string_view cell) {
  return IsAmong<7>(cell, {"\\N", "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"});
}

// As in 1.23457E+15, which many ids share.
bool IsRounded(std::string_view id) {
  return id.size() > 4 && id.substr(id.size() - 4, 2) == "E+" &&
         id.find_first_not_of("0123456789.,") == id.size() - 4;
}

}  // namespace

bool IsTotal(std::string_view cell) {
  const char initial = static_cast<char>(cell.front() | ' ');
  if (initial != 't' && initial != 'g' && initial != 's') return false;
  const std::string word = Keyword(cell.substr(0, std::min<std::size_t>(cell.find(':'), 12)));
  return word.starts_with("total_") ||
         IsAmong<9>(word, {"total", "totals", "grand_total", "subtotal", "sum", "summe", "gesamt",
                           "totale", "totaal"});
}

bool IsGrouped(std::string_view cell) {
  const auto take_digits = [&] {
    const std::size_t count = std::min(cell.find_first_not_of("0123456789"), cell.size());
    cell.remove_prefix(count);
    return count;
  };
  if (cell.size() < 5 || cell.front() < '1' || cell.front() > '9' || take_digits() > 3)
    return false;
  for (const std::string_view mark : {",", ".", "\u00a0", "\u202f"}) {
    int groups = 0;
    for (; cell.starts_with(mark); ++groups) {
      cell.remove_prefix(mark.size());
      if (take_digits() != 3) return false;
    }
    if (groups > 0) return cell.empty() && !(mark == "." && groups == 3);  // an IP address
  }
  return false;
}

absl::Status Suspected(std::string_view what) {
  return BadInput(
      "this looks like {}. --skip-bad leaves the row out, and --columns as_is=true takes it", what);
}

absl::Status IdColumn::Check(std::string_view id) {
  if (id.empty()) return absl::OkStatus();
  const std::string_view rest(std::ranges::find_if(id, [](char c) { return c < '0' || c > '9'; }),
                              id.end());
  if (rest.empty()) {
    ++numbers_;
  } else if (rest == ".0" || rest == ",0") {
    ++floats_;
  } else if (IsRounded(id) || IsGrouped(id)) {
    return Suspected("an id that a spreadsheet has taken for a number; format that column as text");
  } else if (IsErrorCell(id) || (count_ > 0 && numbers_ + floats_ == count_ && MeansUnknown(id))) {
    return Suspected("a missing id");
  } else {
    had_spaces_ |= rest.find(' ') != std::string::npos;
  }
  ++count_;
  return absl::OkStatus();
}

}  // namespace kith
