// A compacted input drops its tombstones after a while. One that came and went while nobody was
// reading would leave its profile here for ever, so a state that is older than that is refused.
#pragma once

#include "stream/service/cursor.h"

namespace kith {

class TombstoneGuard {
 public:
  void Restore(const v1::StoreHeader& header);
  // Takes how long each compacted topic keeps a tombstone.
  void Watch(std::map<std::string, Duration> lives) { lives_ = std::move(lives); }
  bool IsCompacted(const std::string& topic) const { return lives_.contains(topic); }

  // Before reading starts. A state that is `excused` counts as current from now on.
  absl::Status CheckNotTooOld(const Cursors& cursors, Time clock, bool excused);
  void NoteRead(const Cursors& cursors);

  void Describe(v1::StoreHeader& header);
  // Whether the store should be told that the input is still being read, even if none has come.
  bool HeaderIsOld() const;

 private:
  std::map<std::string, Duration> lives_;
  std::optional<Time> read_at_;            // when the input was last read to its end
  std::optional<Time> described_read_at_;  // as the store has it
};

}  // namespace kith
