// What reports, spreadsheets and data frames leave in a table that is not data. Ids are opaque, so
// any of it could be meant: none is ever dropped or mended unasked.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/status.h"

namespace kith {

// Whether a row that starts with this cell may be a total.
bool IsTotal(std::string_view cell);
// Whether it may be a whole number with its thousands marked, as in 16,029 or 3.920.
bool IsGrouped(std::string_view cell);
// A fault that says how to settle it either way.
absl::Status Suspected(std::string_view what);

// Watches one column of ids.
class IdColumn {
 public:
  absl::Status Check(std::string_view id);
  // Whether all were like 12.0, which another table would spell 12.
  bool were_floats() const { return count_ > 1 && floats_ == count_; }
  bool had_spaces() const { return had_spaces_; }

 private:
  std::size_t count_ = 0, numbers_ = 0, floats_ = 0;
  bool had_spaces_ = false;
};

}  // namespace kith
