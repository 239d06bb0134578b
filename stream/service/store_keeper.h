// Decides when the store saves, and when it purges. The store may be ahead of the output or behind
// it. Both are safe, so it goes at its own pace, and a slow disk holds up no verdict.
#pragma once

#include <optional>

#include "state/fact_store.h"
#include "stream/service/feed.h"

namespace kith {

class StoreKeeper {
 public:
  // Erasures gather for `purge_interval` before the files are rewritten.
  StoreKeeper(Disk& disk, Facts& facts, Feed& feed, Duration purge_interval, Time clock)
      : store_(disk, facts), feed_(feed), purge_interval_(purge_interval), last_save_(clock) {}

  // Fills the facts, and tells the feed which input they reflect. Call it once, first.
  absl::Status Load();
  // Of the facts. Unset until there are any, and nothing is saved until then.
  const std::optional<v1::History>& history() const { return history_; }
  void SetHistory(v1::History history) { history_ = std::move(history); }

  // A catch-up is saved less often than a `live` feed.
  absl::Status Turn(Time clock, bool live, const Slice& slice);
  // Whether a turn has more to do at once.
  bool busy() const { return store_.sweeping(); }
  // Purges if need be, and syncs.
  absl::Status Stop();

 private:
  absl::Status Save(Time clock, bool live);
  v1::StoreHeader Header();

  FactStore store_;
  Feed& feed_;
  Duration purge_interval_;
  std::optional<v1::History> history_;
  Time last_save_, last_sync_{};
  std::optional<Time> purge_at_;
};

}  // namespace kith
