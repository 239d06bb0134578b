// The part of Facts that follows the rows of a database.
#include <algorithm>

#include "state/facts.h"

namespace kith {

void Facts::ApplyRow(const Event& event, std::uint64_t table, Duration hold, Time read_at) {
  const bool deletes = event.row >= RowOp::kDelete;
  if (!deletes && !event.scheduled) {
    Apply(event);
    if (event.row == RowOp::kNone) return;
  }
  changes_.origins |= event.from_snapshot ? kFromSnapshot : kFromNews;
  const ProfileId id = Mention(event.id, event.stamp.time);
  if (id == kNobody) return;
  if (event.row == RowOp::kNone) {
    const ProfileId other = event.other.empty() ? kNobody : Mention(event.other, event.stamp.time);
    const ScheduledEnd end{event.due, event.stamp, id, other, event.kind, event.allowed};
    if (ends_.insert(end).second && journal_) journal_->ends.push_back(end);
    return;
  }
  if (event.timed && event.stamp.time > latest_) latest_ = event.stamp.time;
  RowHistory& rows = RowsOf(id, table);
  std::erase_if(rows.inserts, [&](Stamp insert) { return insert.time < rows_settled_; });
  rows.Note(event, hold, read_at);
  if (deletes) deletions_.emplace(std::max(event.stamp.time, event.due), id);
}

RowHistory& Facts::RowsOf(ProfileId id, std::uint64_t table) {
  std::vector<RowHistory>& rows = Edit(id).rows;
  const auto found = std::ranges::find(rows, table, &RowHistory::table);
  return found != rows.end() ? *found : rows.emplace_back(RowHistory{.table = table});
}

void Facts::Settle(IsPast is_past) {
  // A connector that restarts sends some of its log again, so inserts are kept for a day longer.
  const Time yesterday = std::min(now(), today_) - kMaxClockLead;
  if (is_past(yesterday, today_ - kMaxClockLead)) rows_settled_ = yesterday - kMaxClockLead;

  const std::vector<std::pair<Time, ProfileId>> due(
      deletions_.begin(), deletions_.upper_bound({today_ + kMaxClockLead, kNobody}));
  for (const auto& [time, id] : due) {
    if (!SettleDeletions(id, time, is_past)) deletions_.erase({time, id});
  }
  while (!ends_.empty() && ends_.begin()->due <= today_ &&
         is_past(ends_.begin()->due, ends_.begin()->due)) {
    const ScheduledEnd end = *ends_.begin();
    ends_.erase(ends_.begin());
    if (journal_) journal_->ends.push_back(end);
    Event event{.kind = end.kind,
                .allowed = end.allowed,
                .stamp = end.stamp.JustAfter(),
                .merges = end.kind == Event::Kind::kProfileCreated};
    if (!names_.Exists(end.id) || (event.is_about_pair() && !names_.Exists(end.other))) continue;
    event.id = names_[end.id];
    if (event.is_about_pair()) event.other = names_[end.other];
    Apply(event);
  }
}

bool Facts::SettleDeletions(ProfileId id, Time from, IsPast is_past) {
  if (id >= profiles_.size() || !profiles_[id]) return false;
  std::optional<Time> certain;
  bool more = false;
  for (RowHistory& rows : profiles_[id]->rows) {
    for (RowHistory::Deletion& deletion : rows.deletions) {
      if (!deletion.hides && deletion.time <= today_) {
        deletion.hides = true;
        Edit(id);
      }
      if (deletion.hides && is_past(deletion.time, deletion.read_at)) {
        certain = std::max(certain, std::optional(deletion.time));
      } else {
        more |= deletion.time >= from;
      }
    }
  }
  if (!certain) return more;
  changes_.origins |= kFromNews;
  if (names_.Exists(id)) {
    Erase(std::string(names_[id]), *certain);
  } else {
    EraseUpTo(id, *certain);
  }
  return more;
}

void Facts::EndAllBefore(Time time, Origin topic, std::uint64_t table) {
  changes_.origins |= kFromSnapshot;
  const auto is_older = [&](Stamp stamp) {
    return topic.IsTopicOf(stamp.position) && stamp.time < time;
  };
  FlushFriendships();
  for (const auto& [pair, fact] : friendships_.entries()) {
    if (!fact.present || !is_older(fact.stamp())) continue;
    const bool seen = names_.Exists(FirstOf(pair)) && names_.Exists(SecondOf(pair));
    pending_.push_back({pair, {fact.stamp().JustAfter(), false}, seen});
  }
  std::ranges::sort(pending_, {}, &PendingFriendship::pair);
  FlushFriendships();

  for (ProfileId id = 0; id < profiles_.size(); ++id) {
    const Profile& known = profile(id);
    const auto rows = std::ranges::find(known.rows, table, &RowHistory::table);
    // Format 1 kept no history of rows.
    const Stamp newest = rows == known.rows.end() ? known.attributes_stamp : rows->newest;
    if (!names_.Exists(id) || !is_older(newest)) continue;
    RowHistory& history = RowsOf(id, table);
    history.newest = newest;
    history.missing = true;
  }
}

}  // namespace kith
