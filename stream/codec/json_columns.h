// Picks a mapping's columns out of a JSON object, as text. All else in it is left behind.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "stream/codec/envelope.h"
#include "stream/codec/row.h"

namespace kith {

class JsonColumns {
 public:
  // Which columns to pick, and what their absence or a number means.
  enum class Pick : std::uint8_t { kIds, kRow, kDatabaseRow };

  explicit JsonColumns(const Mapping& mapping);

  // Frees the text of the rows picked so far.
  void Clear() { spelt_.clear(); }
  // Fills as much of the row as it can, and says what was wrong with the rest.
  absl::Status Fill(JsonObject object, Pick pick, Row& row);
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
  };

  void Add(Column column);
  absl::StatusOr<std::string_view> Spell(JsonValue value, const Column& column, Pick pick);

  std::vector<Column> columns_;  // ids first
  std::size_t ids_;
  bool has_time_unit_;
  bool any_rows_ = false;
  std::deque<std::string> spelt_;
};

}  // namespace kith
