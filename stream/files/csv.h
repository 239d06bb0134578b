// CSV cells, in and out. A spreadsheet runs a cell that starts like a formula, so such text is
// written behind a ', which reading takes off again.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "base/status.h"

struct csv_parser;

namespace kith {

// `text`, ready to stand between two commas.
std::string CsvCell(std::string_view text);

class CsvParser {
 public:
  // Where a space separates, so does a tab.
  explicit CsvParser(char separator, std::size_t longest = kMaxRecordBytes)
      : separator_(separator), longest_(longest) {}

  // Takes the next line. True if it ends a row; false if a quoted cell goes on. After an error,
  // the next line starts a new row.
  absl::StatusOr<bool> Feed(std::string_view line);

  // Of the row just ended, without spaces around them, and without empty ones at the end.
  std::span<const std::string_view> cells() const { return cells_; }
  bool inside_row() const { return row_bytes_ > 0; }

 private:
  void Reset();
  void SplitPlain(std::string_view line);
  void AddCell(std::string_view cell);
  void EndRow();

  char separator_;
  std::size_t longest_;  // of a row
  std::shared_ptr<csv_parser> parser_;
  std::string text_;  // of all the row's cells
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> cells_;
  std::size_t row_bytes_ = 0;
};

}  // namespace kith
