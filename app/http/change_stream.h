// One client's server-sent events. A slow client costs only itself.
#pragma once

#include "app/http/change_log.h"

namespace kith {

class ChangeStream {
 public:
  // It starts with all that the log has from `place` on.
  ChangeStream(const ChangeLog& log, ChangeFilter filter, StreamPlace place)
      : log_(log),
        filter_(std::move(filter)),
        place_(std::move(place)),
        next_batch_(log.next_batch()) {}

  // The next text to send, which may take a few seconds. Empty ends the stream; a client that comes
  // back with its last id then gets what it missed.
  std::string Next();

 private:
  // A stream is for watching, and the topic for reading everything: past this rate of news, a
  // `skipped` event counts what was left out.
  static constexpr double kBurst = 2'000, kEventsPerSecond = 100;

  std::string Open();
  std::string Render(const ChangeLog::Batch& batch, bool whole);

  const ChangeLog& log_;
  ChangeFilter filter_;
  StreamPlace place_;
  std::uint64_t next_batch_;
  bool opened_ = false;
  double allowance_ = kBurst;
  Time last_sent_ = WallClock();
};

}  // namespace kith
