#include "stream/files/csv.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <csv.h>

#include "base/limits.h"
#include "base/text.h"

namespace kith {
namespace {

bool IsPlainNumber(std::string_view text) {
  return text.size() > 1 && text.front() == '-' &&
         text.find_first_not_of("0123456789.", 1) == std::string::npos;
}

// A leading ' counts too, where taking one off would otherwise be ambiguous.
bool NeedsGuard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string::npos &&
         !IsPlainNumber(text.substr(first));
}

}  // namespace

std::string CsvCell(std::string_view text) {
  std::string cell = NeedsGuard(text) ? "'" : "";
  cell += text;
  // Semicolons and tabs too, since a spreadsheet may split on those.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos && Trimmed(cell) == cell) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

void CsvParser::Reset() {
  parser_.reset(new csv_parser, [](csv_parser* parser) {
    csv_free(parser);
    delete parser;
  });
  csv_init(parser_.get(), CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), separator_);
  csv_set_blk_size(parser_.get(), 64 << 10);
  row_bytes_ = 0;
}

absl::StatusOr<bool> CsvParser::Feed(std::string_view line) {
  if (!inside_row()) {
    cells_.clear();
    if (line.size() <= longest_ && line.find('"') == std::string::npos) {
      SplitPlain(line);
      return true;
    }
    if (!parser_) Reset();
    text_.clear();
    ends_.clear();
  }
  row_bytes_ += line.size() + 1;
  if (row_bytes_ > longest_ + 1) {
    Reset();
    return BadInput("the row is longer than {} bytes: is a quote left open?", kMaxRecordBytes);
  }
  const auto on_cell = [](void* data, std::size_t size, void* self) {
    auto& parser = *static_cast<CsvParser*>(self);
    parser.text_.append(static_cast<const char*>(data), size);
    parser.ends_.push_back(parser.text_.size());
  };
  const auto on_row = [](int, void* self) { static_cast<CsvParser*>(self)->row_bytes_ = 0; };
  for (const std::string_view part : {line, std::string_view("\n")}) {
    if (csv_parse(parser_.get(), part.data(), part.size(), on_cell, on_row, this) != part.size()) {
      Reset();
      return BadInput("a stray quote: put the whole cell in quotes, and double those inside it");
    }
  }
  if (inside_row()) return false;

  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    AddCell(std::string_view(text_).substr(start, end - start));
    start = end;
  }
  EndRow();
  return true;
}

// Most lines have no quote, and so no need of libcsv's state machine.
void CsvParser::SplitPlain(std::string_view line) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  text_ = line;
  if (separator_ == ' ') std::ranges::replace(text_, '\t', ' ');
  for (std::string_view rest = text_; !rest.empty();) {
    std::string_view cell(rest.begin(), std::ranges::find(rest, separator_));
    rest.remove_prefix(std::min(cell.size() + 1, rest.size()));
    while (!cell.empty() && is_blank(cell.front())) cell.remove_prefix(1);
    while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
    AddCell(cell);
  }
  EndRow();
}

void CsvParser::AddCell(std::string_view cell) {
  if (cell.starts_with('\'') && NeedsGuard(cell)) cell.remove_prefix(1);
  cells_.push_back(cell);
}

void CsvParser::EndRow() {
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

}  // namespace kith
