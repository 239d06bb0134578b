// Picks a mapping's columns out of a JSON object, as text. All else in it is left behind.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "stream/codec/column_type.h"
#include "stream/codec/row.h"

namespace kith {

class JsonColumns {
 public:
  // Which columns to pick, and what their absence or a number means.
  enum class Pick : std::uint8_t { kIds, kRow, kDocument, kDatabaseRow };

  explicit JsonColumns(const Mapping& mapping);

  // Frees the text of the rows picked so far.
  void Clear() { spelt_.clear(); }
  // Adds any column of the row that tells the age, where the mapping lists none.
  void FindAges(JsonObject row);
  // Takes the columns' types from a record's schema. A key's adds to what is known.
  void LearnTypes(const Contents& contents, bool of_key);
  // Fills as much of a row that is read at `now` as it can, and says what was wrong with the rest.
  absl::Status Fill(JsonObject object, Pick pick, Time now, Row& row);
  // A column with an age or a consent that the last row lacked, or nothing.
  std::string_view lacking() const { return lacking_; }
  // Such a column for which the schema has a default that would stand in for null, or nothing.
  std::string_view defaulted() const;
  // The columns that no row has had, if there were rows.
  std::vector<std::string> Unseen() const;

 private:
  struct Column {
    std::string name;
    std::string pointer{};  // set if the name may be a path, as in address.city
    std::optional<Field> field{};
    std::string attribute{};
    bool holds_time = false;
    bool protects = false;
    bool seen = false;
    bool found = false;  // in a row, and not in the mapping
    std::optional<ColumnType> type{};
  };

  void Add(Column column);
  absl::StatusOr<std::string_view> Spell(JsonValue value, const Column& column, Pick pick,
                                         Time now);
  absl::StatusOr<std::string_view> SpellNumber(std::int64_t number, const Column& column, Pick pick,
                                               Time now);

  std::vector<Column> columns_;  // ids first
  std::size_t ids_;
  bool has_time_unit_;
  bool finds_ages_;
  bool any_rows_ = false, typed_ = false;
  std::string_view lacking_;
  std::deque<std::string> spelt_;
};

}  // namespace kith
