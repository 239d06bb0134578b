#include "stream/files/layout.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "stream/files/csv.h"
#include "stream/files/header.h"

namespace kith {
namespace {

using Cells = std::vector<std::string>;
using enum Field;

// Fewer lines of several cells than this may be a title that holds a separator.
constexpr std::size_t kRowsThatMakeATable = 3;

bool IsWholeNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

Cells Split(std::string_view line, char separator) {
  if (separator != ' ' && line.find(separator) == std::string::npos &&
      line.find_first_of(",;\t|") != std::string::npos) {
    return {};  // some other separator's business
  }
  CsvParser parser(separator);
  if (!parser.Feed(line).value_or(false)) return {};
  Cells cells(parser.cells().begin(), parser.cells().end());
  // One space at the start is an unnamed index. Any more are there to line up the columns.
  if (separator == ' ' && cells.size() > 1 && std::count(cells.begin() + 1, cells.end(), "") > 0) {
    std::erase(cells, "");
  }
  return cells;
}

Cells Numbers(std::size_t count) {
  Cells numbers;
  while (numbers.size() < count) numbers.push_back(std::to_string(numbers.size() + 1));
  return numbers;
}

absl::Status At(std::size_t index, const absl::Status& cause) {
  return BadInput("{}: {}", index + 1, MessageOf(cause));
}

class Finder {
 public:
  Finder(const std::deque<std::string>& head, FileRole role, std::span<const Mapping> given)
      : head_(head), role_(role) {
    for (const Mapping& mapping : given) {
      if (IsWholeNumber(mapping.columns[mapping.Has(kA) ? kA : kId])) {
        numbered_ = mapping;
      } else {
        given_.push_back(mapping);
      }
    }
    const auto is_preamble = [](std::string_view line) {
      return line.find_first_not_of(" \t,;|\"") == std::string::npos || IsComment(line) ||
             (line.size() <= 8 && Keyword(line).find("sep=") <= 1);
    };
    first_ = std::ranges::find_if_not(head_, is_preamble) - head_.begin();
  }

  absl::StatusOr<Layout> Find() {
    for (std::size_t i = 0; i < head_.size() && i <= first_; ++i) {
      if (head_[i].size() > kMaxRecordBytes) {
        return At(i, BadInput("the line is longer than {} bytes", kMaxRecordBytes));
      }
      if (head_[i].find('\0') != std::string::npos || head_[i].starts_with("PK\3\4")) {
        return At(i, BadInput("not text in UTF-8: save a workbook as CSV, or name the text's "
                              "encoding, such as --encoding utf-16le"));
      }
    }
    // Any title may hold the words "a" and "b", so spaces are the last resort.
    KITH_ASSIGN_OR_RETURN(std::optional<Layout> found, ByHeader(",;\t|"));
    if (!found) {
      KITH_ASSIGN_OR_RETURN(found, ByHeader(" "));
    }
    if (found && !IdsWereNamed(*found) && RowsLieAbove(*found)) {
      if (numbered_) return ByNumber(first_);
      return At(found->lines_above,
                BadInput("this looks like the header, but the lines above it look like rows. {}",
                         Advice()));
    }
    if (found) return numbered_ ? ByHeaderOrNumber(*std::move(found)) : *std::move(found);
    if (first_ == head_.size()) return NoHeader();
    return numbered_ ? ByNumber(first_) : AsEdgeList();
  }

 private:
  absl::StatusOr<std::optional<Layout>> ByHeader(std::string_view separators) const {
    for (std::size_t i = 0; i < head_.size(); ++i) {
      // Numbers make no header, and an edge list has a thousand such lines here.
      if (head_[i].find_first_not_of("0123456789 \t,;|.-") == std::string::npos) continue;
      for (const char separator : separators) {
        Layout layout{
            .separator = separator, .lines_above = i, .header = Split(head_[i], separator)};
        if (layout.header.empty()) continue;
        // A first column may be called `#` or `#items`, but a comment is no header.
        const bool spaced = separator == ' ' || layout.header[0].find(' ') != std::string::npos;
        if (spaced && IsComment(head_[i])) continue;
        for (const std::string& cell : layout.header) layout.names.push_back(ColumnKeyword(cell));
        const absl::StatusOr<bool> bound = BindColumns(role_, given_, layout);
        if ((bound.ok() && !*bound) || (separator == ' ' && IsSentence(layout))) continue;
        if (!bound.ok()) return At(i, bound.status());
        return layout;
      }
    }
    return std::nullopt;
  }

  // Numbers that are given for all files are not meant for a table of another kind.
  absl::StatusOr<Layout> ByHeaderOrNumber(Layout found) const {
    const bool same_kind = role_ == FileRole::kGraph && found.mapping.Has(kA) == numbered_->Has(kA);
    if (!numbered_->named && !same_kind) return found;
    if (numbered_->header) return ByNumber(*numbered_->header ? found.lines_above : first_);
    return At(found.lines_above, BadInput("--columns gives numbers, but this looks like a header. "
                                          "Add header=true, or header=false if it is a row"));
  }

  // Then the user has vouched for the header.
  bool IdsWereNamed(const Layout& layout) const {
    const Field id = layout.mapping.Has(kA) ? kA : kId;
    return layout.given &&
           std::ranges::any_of(given_, [&](const Mapping& mapping) { return mapping.Has(id); });
  }

  // In a header that spaces separate, the ids come first, and spaces separate the next line too.
  bool IsSentence(const Layout& layout) const {
    if (const std::size_t next = layout.lines_above + 1;
        next < head_.size() && layout.names.size() > 1 && Split(head_[next], ' ').size() < 2 &&
        head_[next].find_first_of(",;|") != std::string::npos) {
      return true;
    }
    const Field first = layout.mapping.Has(kA) ? kA : kId;
    const std::size_t start = layout.names.front().empty() ? 1 : 0;
    return !IdsWereNamed(layout) &&
           (layout.Find(layout.mapping.columns[first]) != start ||
            (first == kA && layout.Find(layout.mapping.columns[kB]) != start + 1));
  }

  // A row with the ids `a` and `b`, or from Boise, ID, can pass for a header below a title.
  bool RowsLieAbove(const Layout& layout) const {
    const std::size_t line = layout.lines_above;
    if (line <= first_) return false;
    const std::size_t start = line - std::min(line - first_, kRowsThatMakeATable);
    const auto is_prose = [](const std::string& cell) {
      return cell.find(' ') != std::string::npos || cell.ends_with(':') || ParseTime(cell).ok();
    };
    const std::size_t count = line - start;
    return std::ranges::any_of(
        std::array{',', ';', '\t', '|', layout.separator}, [&](char separator) {
          for (std::size_t i = start; i < line; ++i) {
            const Cells cells = Split(head_[i], separator);
            if (cells.size() < 2 || IsComment(head_[i])) return false;
            if (count < kRowsThatMakeATable && std::ranges::any_of(cells, is_prose)) return false;
          }
          return Widest(start, line, separator) >= Widest(line, line + 1, separator);
        });
  }

  // The most cells of any of these lines.
  std::size_t Widest(std::size_t start, std::size_t end, char separator) const {
    std::size_t width = 0;
    for (std::size_t i = start; i < end; ++i) {
      const std::string_view line = separator == ' ' ? Trimmed(head_[i]) : head_[i];
      if (!IsComment(line)) width = std::max(width, Split(line, separator).size());
    }
    return width;
  }

  absl::StatusOr<Layout> ByNumber(std::size_t start) const {
    Layout layout{.lines_above = start};
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
      layout.separator = separator;
      if (Split(head_[start], separator).size() > 1) break;
    }
    if (numbered_->header == true) layout.header = Split(head_[start], layout.separator);
    layout.names = Numbers(Widest(start, head_.size(), layout.separator));
    return Bound(std::move(layout), *numbered_);
  }

  absl::StatusOr<Layout> AsEdgeList() const {
    if (role_ == FileRole::kHouseholds || HasOwnColumns()) return NoHeader();
    for (const char separator : {',', ';', '|', ' ', '\t'}) {
      Cells cells = Split(head_[first_], separator);
      if (separator == ' ') std::erase(cells, "");
      if (cells.size() < 2 || !IsWholeNumber(cells[0]) || !IsWholeNumber(cells[1])) continue;
      if (separator != ' ' && cells[0] == "0" && cells[1] == "1") {
        return At(first_, BadInput("this may be a row, or the names that pandas gives to columns. "
                                   "Give --columns a=1,b=2, and add header=true if it is no row"));
      }
      return EdgeList(separator, cells);
    }
    return NoHeader();
  }

  absl::StatusOr<Layout> EdgeList(char separator, const Cells& first_row) const {
    Layout layout{.separator = separator, .lines_above = first_, .edge_list = true};
    const bool has_settings = !given_.empty() && HasOnlySettings(given_[0]);
    Mapping mapping = has_settings ? given_[0] : Mapping();
    mapping.columns[kA] = "1";
    mapping.columns[kB] = "2";
    std::size_t width = Widest(first_, head_.size(), separator);
    if (head_[0].starts_with("% bip")) {
      return At(0, BadInput("a bipartite network numbers its two sides apart, so its ids are not "
                            "one set of profiles. To read them as one, give --columns a=1,b=2"));
    }
    if (head_[0].starts_with("% sym") || head_[0].starts_with("% asym")) {
      layout.signed_op = true;
      mapping.columns[kOp] = "3";
      mapping.columns[kTime] = "4";
      width = 4;
    } else if (width == 3 && first_row.size() == 3 && IsWholeNumber(first_row[2]) &&
               first_row[2].size() >= 9 && first_row[0].size() < 9 && first_row[1].size() < 9) {
      mapping.columns[kTime] = "3";  // as in SNAP's temporal networks
    } else if (width > 2) {
      return At(first_,
                BadInput("there is no header to say what these {} columns are. Number them, "
                         "as in --columns a=1,b=2,time=3",
                         width));
    }
    layout.names = Numbers(width);
    KITH_ASSIGN_OR_RETURN(layout, Bound(std::move(layout), mapping));
    layout.given = has_settings;
    return layout;
  }

  absl::StatusOr<Layout> Bound(Layout layout, const Mapping& mapping) const {
    const absl::StatusOr<bool> bound = BindColumns(role_, {&mapping, 1}, layout);
    if (!bound.ok()) return At(first_, bound.status());
    if (!*bound) return NoHeader();
    return layout;
  }

  bool HasOwnColumns() const {
    return !given_.empty() && given_[0].named && !HasOnlySettings(given_[0]);
  }

  absl::Status NoHeader() const {
    constexpr std::array kUsual = {"`a,b` for friendships, or `id` for profiles", "`a,b,time`",
                                   "`a,b`", "`id,household`"};
    return At(
        first_ < head_.size() ? first_ : 0,
        BadInput("neither one JSON object a line, nor a table with a header that names {}. {}",
                 HasOwnColumns() ? "what --columns does" : kUsual[static_cast<std::size_t>(role_)],
                 Advice()));
  }

  std::string Advice() const {
    const bool homes = role_ == FileRole::kHouseholds;
    return fmt::format(
        "Name the header's columns, as in --columns {}; or, if the first row is "
        "data, number them: --columns {}",
        homes ? "id=user,household=home" : "a=user,b=friend",
        homes ? "id=1,household=2" : "a=1,b=2");
  }

  const std::deque<std::string>& head_;
  FileRole role_;
  std::vector<Mapping> given_;  // those that go by name
  std::optional<Mapping> numbered_;
  std::size_t first_;  // the first line that may be a title, the header or a row
};

}  // namespace

std::size_t Layout::Find(std::string_view column) const {
  return std::ranges::find(names, ColumnKeyword(column)) - names.begin();
}

std::string Layout::Remarks() const {
  std::vector<std::string> remarks;
  if (header.empty()) {
    remarks.push_back(
        fmt::format("there is no header, and the rows start on line {}", lines_above + 1));
  } else if (lines_above > 0) {
    remarks.push_back(
        fmt::format("the header is on line {}; ignoring what is above it", lines_above + 1));
  }
  std::vector<std::string> unused = names;
  if (mapping.rows == Rows::kProfiles && !mapping.lists_attributes) unused.clear();
  std::erase_if(unused,
                [&](const std::string& name) { return name.empty() || mapping.Uses(name); });
  if (!unused.empty())
    remarks.push_back(fmt::format("ignoring the columns {}", fmt::join(unused, ", ")));
  return fmt::format("{}", fmt::join(remarks, "; "));
}

bool IsComment(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  return line.starts_with('#') || line.starts_with('%') || line.starts_with("//") ||
         line.starts_with("```");
}

absl::StatusOr<Layout> FindLayout(const std::deque<std::string>& head, FileRole role,
                                  std::span<const Mapping> given) {
  return Finder(head, role, given).Find();
}

}  // namespace kith
