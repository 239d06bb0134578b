#include "state/row_history.h"

#include <algorithm>

namespace kith {
namespace {

using Deletion = RowHistory::Deletion;

// Whether the row undoes it. If the row came before it instead, it must erase that row too.
bool Meet(Deletion& deletion, Stamp row, Duration hold) {
  if (deletion.stamp == Stamp()) return true;
  if (row != deletion.stamp && row.Follows(deletion.stamp)) return row.time <= deletion.time + hold;
  deletion.time = std::max(deletion.time, row.time);
  return false;
}

}  // namespace

void RowHistory::Note(const Event& event, Duration hold, Time read_at) {
  if (event.row < RowOp::kDelete) {
    if (event.stamp.Follows(newest)) {
      newest = event.stamp;
      deleted = missing = false;
    }
    if (event.row == RowOp::kInsert) inserts.push_back(event.stamp);
    for (auto deletion = deletions.begin(); deletion != deletions.end();) {
      deletion = Meet(*deletion, event.stamp, hold) ? deletions.erase(deletion) : deletion + 1;
    }
    return;
  }

  Deletion deletion{event.stamp, std::max(event.stamp.time, event.due),
                    event.scheduled ? event.due : read_at, !event.scheduled};
  if (event.tombstone) {
    if (deleted) return;  // it only follows that delete
    const std::optional<Stamp> undoing = event.Over(newest);
    if (event.row == RowOp::kDeleteKey && newest == Stamp())
      return deletions.push_back({{}, deletion.time, read_at});
    if (event.row == RowOp::kDeleteKey && !undoing) return;
    if (undoing && (event.row == RowOp::kDeleteKey || *undoing > event.stamp))
      deletion.stamp = *undoing;
  }
  const auto undoes = [&](Stamp row) { return Meet(deletion, row, hold); };
  if (std::ranges::any_of(inserts, undoes) || (!deleted && undoes(newest))) return;
  deletions.push_back(deletion);
  if (event.scheduled || !deletion.stamp.Follows(newest)) return;
  newest = deletion.stamp;
  deleted = true;
}

void RowHistory::ForgetUpTo(Time time) {
  std::erase_if(inserts, [&](Stamp insert) { return insert.time <= time; });
  std::erase_if(deletions, [&](const Deletion& deletion) { return deletion.time <= time; });
  missing &= newest.time > time;
}

bool RowHistory::hides() const {
  return missing || std::ranges::any_of(deletions, &Deletion::hides);
}

}  // namespace kith
