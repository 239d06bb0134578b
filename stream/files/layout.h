// Works out from a table's first lines where its rows start, what separates their cells, and which
// column is which.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "stream/codec/mapping.h"

namespace kith {

// How a file was named on the command line.
enum class FileRole : std::uint8_t { kGraph, kInteractions, kCouples, kHouseholds };

struct Layout {
  // The place of one of the mapping's columns.
  std::size_t Find(std::string_view column) const;
  // What a user should know of how it is read; empty if that is as usual.
  std::string Remarks() const;

  char separator = ',';
  std::size_t lines_above = 0;        // before the header or, if there is none, the first row
  std::vector<std::string> header{};  // as it is spelt; empty if there is none
  std::vector<std::string> names{};   // of the columns: keywords, or their numbers from 1
  Mapping mapping{};                  // with all its columns and what its rows are
  bool given = false;                 // the mapping is the user's
  bool edge_list = false;             // of SNAP or KONECT: ids are numbers, so # starts a comment
  bool signed_op = false;             // `op` is KONECT's weight, which is negative for a removal
};

bool IsComment(std::string_view line);

// `given` are the file's mappings, if it has any. An error starts with its line's number.
absl::StatusOr<Layout> FindLayout(const std::deque<std::string>& head, FileRole role,
                                  std::span<const Mapping> given);

}  // namespace kith
