#include "stream/codec/row_deletions.h"

#include <algorithm>

namespace kith {

void RowDeletions::TakeRow(Event& event, std::uint64_t table, Visit visit) {
  if (event.scheduled && (event.row == RowOp::kNone || event.due > today_)) {
    if (event.due > today_) return;
    event.stamp = event.stamp.JustAfter();
    return visit(event);
  }
  if (event.stamp.time == Time::min()) {
    event.due = Time::min();  // so that a deletion is final
    return visit(event);
  }
  rows_[{std::string(event.id), table}].Note(event, kDefaultHold, today_);
  if (event.row < RowOp::kDelete) visit(event);
}

void RowDeletions::Finish(Visit visit) const {
  std::vector<std::pair<Time, std::string_view>> deleted;
  for (const auto& [row, history] : rows_) {
    for (const RowHistory::Deletion& deletion : history.deletions)
      deleted.emplace_back(deletion.time, row.first);
  }
  std::ranges::sort(deleted);
  for (const auto& [time, id] : deleted) {
    visit({.kind = Event::Kind::kProfileDeleted,
           .timed = true,
           .stamp = {time, Stamp::kInLog - 1},
           .id = id});
  }
}

}  // namespace kith
