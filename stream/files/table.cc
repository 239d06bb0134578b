#include "stream/files/table.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "stream/codec/row.h"
#include "stream/files/accidents.h"
#include "stream/files/csv.h"

namespace kith {
namespace {

using CellViews = std::span<const std::string_view>;
using enum Field;

// More notes than this, one after another, are rows after all.
constexpr std::size_t kMaxFooterRows = 20;

// A rule under a header, or a row of units that are none.
bool IsRule(CellViews cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) {
    return std::ranges::all_of(cell, [](char c) { return c == '-' || c == '+' || c == ':'; });
  });
}

bool HasFraction(std::string_view number) {
  return number.find_first_of("123456789", number.find_first_of(".,")) != std::string::npos;
}

class TableReader {
 public:
  TableReader(const Layout& layout, Time today, RecordSink& sink)
      : layout_(layout), today_(today), sink_(sink), reader_(layout.mapping, true) {
    absl::flat_hash_map<std::string, std::size_t> places;
    for (std::size_t i = 0; i < layout.names.size(); ++i) places[layout.names[i]] = i;
    for (std::size_t i = 0; i < kFieldNames.size(); ++i) {
      const std::string& column = layout.mapping.columns.at(i);
      if (!column.empty())
        fields_.push_back({static_cast<Field>(i), places[ColumnKeyword(column)]});
    }
    for (const auto& [name, column] : layout.mapping.attributes) {
      attributes_.push_back({Keyword(name), places[ColumnKeyword(column)]});
    }
  }

  absl::Status Read(LineReader& lines) {
    CsvParser parser(layout_.separator);
    std::size_t row_start = 0;
    while (const auto line = lines.Next()) {
      if (lines.number() <= layout_.lines_above + (layout_.header.empty() ? 0 : 1)) continue;
      if (!parser.inside_row()) row_start = lines.number();
      if (layout_.edge_list && IsComment(*line)) continue;
      const absl::StatusOr<bool> ended = parser.Feed(*line);
      if (ended.ok()) {
        if (*ended && !parser.cells().empty())
          KITH_RETURN_IF_ERROR(Sort(row_start, parser.cells()));
      } else if (row_start < lines.number()) {
        // An open quote may have swallowed good rows, and skipping must not lose those.
        return BadInput("{}: {}", row_start, MessageOf(ended.status()));
      } else {
        KITH_RETURN_IF_ERROR(TakeBroken(row_start, *line, ended.status()));
      }
    }
    if (parser.inside_row()) return BadInput("{}: a quote is never closed", row_start);
    if (std::ranges::any_of(ids_, &IdColumn::were_floats)) {
      return BadInput(
          "{}: a column's ids all end in .0, so they would match none in other tables. "
          "Save them as whole numbers or text, or give --columns as_is=true",
          row_start);
    }
    for (const HeldRow& row : held_) {
      KITH_RETURN_IF_ERROR(
          sink_.Take(row.line, {}, Suspected("a total or a note below the table")));
    }
    return absl::OkStatus();
  }

 private:
  struct HeldRow {
    std::size_t line;
    std::vector<std::string> cells;
  };

  // Holds back what would be a footer, until a plain row shows that it is none.
  absl::Status Sort(std::size_t line, CellViews cells) {
    if (layout_.separator == ' ') cells = WithoutPadding(cells);
    if (cells.size() > 1 && std::ranges::equal(cells, layout_.header)) {
      sink_.Remark(line, "ignoring a repeat of the header");
      return absl::OkStatus();
    }
    const std::string_view first = *std::ranges::find_if_not(cells, &std::string_view::empty);
    const bool lone = first.data() == cells.back().data() && layout_.names.size() > 1;
    if (cells.size() == 1 && first == "```") {
      sink_.Remark(line, "ignoring the end of a Markdown block");
      return absl::OkStatus();
    }
    if (!layout_.mapping.as_is) {
      if (lone && first.starts_with("# ")) return sink_.Take(line, {}, Suspected("a comment"));
      if (IsRule(cells)) return sink_.Take(line, {}, Suspected("a rule or a row of units"));
      const bool note = lone && !ids_[kId].had_spaces() && first.find(' ') != std::string::npos;
      if ((note || IsTotal(first)) && held_.size() < kMaxFooterRows) {
        held_.push_back({line, {cells.begin(), cells.end()}});
        return absl::OkStatus();
      }
    }
    for (const HeldRow& row : std::exchange(held_, {})) {
      const std::vector<std::string_view> views(row.cells.begin(), row.cells.end());
      KITH_RETURN_IF_ERROR(Take(row.line, views));
    }
    return Take(line, cells);
  }

  // Spaces may line up columns, or stand around empty cells. The count of cells tells which.
  CellViews WithoutPadding(CellViews cells) {
    filled_.clear();
    std::ranges::remove_copy(cells, std::back_inserter(filled_), std::string_view());
    return layout_.edge_list || filled_.size() == layout_.names.size() ? CellViews(filled_) : cells;
  }

  // A line that is too long, or has a stray quote, may still hold what protects somebody.
  absl::Status TakeBroken(std::size_t number, std::string_view line, const absl::Status& fault) {
    if (!reader_.protects()) return sink_.Take(number, {}, fault);
    if (line.size() > kMaxSalvagedBytes) return BadInput("{}: {}", number, MessageOf(fault));
    CsvParser parser(layout_.separator, kMaxSalvagedBytes);
    if (!parser.Feed(line).value_or(false)) {
      parser = CsvParser(layout_.separator, kMaxSalvagedBytes);
      parser.Feed(absl::StrReplaceAll({line.data(), line.size()}, {{"\"", ""}})).IgnoreError();
    }
    return Take(number, parser.cells(), fault);
  }

  absl::Status Take(std::size_t line, CellViews cells, absl::Status fault = {}) {
    events_.clear();
    const absl::Status filled = Fill(cells);
    fault.Update(filled);
    if (filled.ok()) {
      fault.Update(reader_.Read(row_, today_, events_));
    } else if (reader_.protects() && cells.size() > layout_.names.size()) {
      // Which cell is which is lost, so the profile is withheld. Only an id at either end is sure.
      const std::size_t place = layout_.Find(layout_.mapping.columns[kId]);
      if (place > 0 && place + 1 < layout_.names.size())
        return BadInput("{}: {}", line, MessageOf(fault));
      reader_.Withhold(place == 0 ? cells.front() : cells.back(), events_);
    } else if (reader_.protects() && IsGrouped(row_.cells[kTime])) {
      row_.cells[kTime] = {};
      reader_.Read(row_, today_, events_).IgnoreError();
    }
    if (!fault.ok() && !std::ranges::all_of(cells, IsUtf8)) {
      fault = BadInput("not UTF-8: name the file's encoding, such as --encoding windows-1252");
    }
    if (fault.ok() && !rounds_weights_ && HasFraction(row_.cells[kWeight])) {
      rounds_weights_ = true;
      sink_.Remark(line, "a weight is a count of interactions, so fractions are rounded up");
    }
    return sink_.Take(line, events_, fault);
  }

  absl::Status Fill(CellViews cells) {
    if (cells.size() > layout_.names.size()) {
      return BadInput("{} cells, but the {} has {}: put a cell that holds the separator in quotes",
                      cells.size(), layout_.header.empty() ? "first row" : "header",
                      layout_.names.size());
    }
    for (const auto& [field, place] : fields_) {
      const std::string_view cell = place < cells.size() ? cells[place] : std::string_view();
      const bool is_id = field == kA || field == kB || field == kId;
      if (is_id && !layout_.mapping.as_is) {
        if (absl::Status suspected = ids_[field].Check(cell); !suspected.ok()) {
          row_.cells[kTime] = {};
          return suspected;
        }
      }
      row_.cells[field] = cell;
    }
    row_.attributes.clear();
    for (const auto& [name, place] : attributes_) {
      if (place < cells.size() && !MeansUnknown(cells[place]))
        row_.attributes.push_back({name, cells[place]});
    }
    if (!layout_.mapping.spelling.unit && IsGrouped(row_.cells[kTime])) {
      return BadInput(
          "the time may have a fraction or a mark for thousands. Save it with no such mark, or "
          "give --time-unit if it is a fraction");
    }
    if (!layout_.mapping.as_is && IsGrouped(row_.cells[kWeight])) {
      return BadInput(
          "the weight may have a fraction or a mark for thousands. Save it with no such mark, or "
          "give --columns as_is=true if it is a fraction");
    }
    if (layout_.signed_op) row_.cells[kOp] = row_.cells[kOp].starts_with('-') ? "remove" : "";
    return absl::OkStatus();
  }

  const Layout& layout_;
  Time today_;
  RecordSink& sink_;
  RowReader reader_;
  std::vector<std::pair<Field, std::size_t>> fields_;
  std::vector<std::pair<std::string, std::size_t>> attributes_;
  ByField<IdColumn> ids_{};
  std::vector<HeldRow> held_;
  std::vector<std::string_view> filled_;
  Row row_;
  std::vector<Event> events_;
  bool rounds_weights_ = false;
};

}  // namespace

absl::Status ReadTable(const Layout& layout, LineReader& lines, Time today, RecordSink& sink) {
  sink.Begin("a table of " + layout.mapping.Describe(), layout.Remarks());
  return TableReader(layout, today, sink).Read(lines);
}

}  // namespace kith
