// One client's server-sent events. A slow client costs only itself.
#pragma once

#include "app/http/change_log.h"

namespace kith {

class ChangeStream {
 public:
  // With a cursor, it first sends what the log has after that.
  ChangeStream(const ChangeLog& log, ChangeFilter filter, std::optional<ChangeCursor> after)
      : log_(log), filter_(std::move(filter)), after_(after), next_batch_(log.next_batch()) {}

  // The next text to send, which may take a few seconds. Empty ends the stream; a client that comes
  // back with its last id then gets what it missed.
  std::string Next();

 private:
  // A stream is for watching, and the topic for reading everything: past this rate, a `skipped`
  // event counts what was left out.
  static constexpr double kBurst = 2'000, kEventsPerSecond = 100;

  std::string Render(const ChangeLog::Batch& batch);

  const ChangeLog& log_;
  ChangeFilter filter_;
  std::optional<ChangeCursor> after_;
  std::uint64_t next_batch_;
  absl::flat_hash_set<std::string> resent_;  // by cursor, since a batch may have them again
  bool opened_ = false;
  double allowance_ = kBurst;
  Time last_sent_ = WallClock();
};

}  // namespace kith
