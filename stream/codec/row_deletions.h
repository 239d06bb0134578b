// Tells the deletion of a profile's row from an update, for an input that is read to its end.
#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "state/row_history.h"

namespace kith {

class RowDeletions {
 public:
  using Visit = absl::FunctionRef<void(const Event&)>;

  explicit RowDeletions(Time today) : today_(today) {}

  // Passes the event on, unless a later row may undo it or its date has yet to come.
  void Take(Event& event, std::uint64_t table, Visit visit) {
    if (event.row == RowOp::kNone && !event.scheduled) return visit(event);
    TakeRow(event, table, visit);
  }
  // Passes on the deletions of the rows that did not come back within kDefaultHold.
  void Finish(Visit visit) const;

 private:
  void TakeRow(Event& event, std::uint64_t table, Visit visit);

  Time today_;
  absl::flat_hash_map<std::pair<std::string, std::uint64_t>, RowHistory> rows_;  // by id and table
};

}  // namespace kith
