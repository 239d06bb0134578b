#include "stream/service/tombstone_guard.h"

#include <algorithm>

namespace kith {

void TombstoneGuard::Restore(const v1::StoreHeader& header) {
  if (header.has_read_at()) read_at_ = FromNanos(header.read_at());
}

absl::Status TombstoneGuard::CheckNotTooOld(const Cursors& cursors, Time clock, bool excused) {
  for (const auto& [topic, life] : lives_) {
    // Format 1 did not say when it last read, so its last record must do, if there are more.
    std::optional<Time> last_record;
    bool unread = false;
    for (const auto& [partition, cursor] : cursors) {
      last_record = std::max(last_record, cursor.stamped);
      unread |= partition.topic == topic && cursor.applied < cursor.end;
    }
    const Time read_at = read_at_.value_or(unread ? last_record.value_or(clock) : clock);
    if (excused || clock - read_at <= life) continue;
    return Failure(
        "the state last read {} at {}, which is longer ago than its delete.retention.ms, so "
        "deletions may have been compacted away. Start with an empty state folder or a later "
        "backup, or give --accept-old-state to keep whoever was deleted meanwhile",
        topic, FormatTime(std::chrono::floor<std::chrono::seconds>(read_at)));
  }
  if (!read_at_ || excused) read_at_ = clock;
  return absl::OkStatus();
}

void TombstoneGuard::NoteRead(const Cursors& cursors) {
  Time all = Time::max();
  for (const auto& [partition, cursor] : cursors) all = std::min(all, cursor.drained_at);
  if (!cursors.empty()) read_at_ = std::max(read_at_, std::optional(all));
}

void TombstoneGuard::Describe(v1::StoreHeader& header) {
  if (read_at_) header.set_read_at(Nanos(*read_at_));
  described_read_at_ = read_at_;
}

bool TombstoneGuard::HeaderIsOld() const {
  return read_at_ && std::ranges::any_of(lives_, [&](const auto& topic) {
           return *read_at_ > described_read_at_.value_or(Time()) + topic.second / 100;
         });
}

}  // namespace kith
