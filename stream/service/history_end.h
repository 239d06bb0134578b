// Decides where history ends and news begins, on a first start. Half a snapshot is no graph to
// judge: a table of consents may be the half that is missing.
#pragma once

#include <string>

#include "base/log.h"
#include "stream/service/feed.h"

namespace kith {

class HistoryEnd {
 public:
  // Whether history has yet to begin, or is inside a database's snapshot.
  bool IsAhead(const Feed& feed, Time clock) {
    const std::optional<std::string> topic = feed.AwaitedTopic();
    if (!topic && !feed.Empty()) return false;
    const std::string what =
        topic ? "the database's snapshot to end on " + *topic : "the first event";
    if (std::exchange(awaited_, what) != what) Log("ready, and waiting for {}", what);
    burst_began_ = clock;
    return true;
  }

  // Once it has been ahead, it comes at the first lull, or at the feed's end after a while.
  bool HasCome(const Feed& feed, Time clock, Time last_event) {
    return !IsAhead(feed, clock) && feed.AtEnd() &&
           (clock - last_event >= kLull || clock - burst_began_ >= kLongestFirstBurst);
  }

 private:
  static constexpr std::chrono::seconds kLull{1}, kLongestFirstBurst{10};

  std::string awaited_;  // the last that the log said of the wait
  Time burst_began_{};
};

}  // namespace kith
