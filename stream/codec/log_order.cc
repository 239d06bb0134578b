#include "stream/codec/log_order.h"

#include <algorithm>

namespace kith {
namespace {

// The record's time, or that of one before it in the log, whichever is later.
Time TimeInOrder(const Reading& reading, bool in_file, v1::SnapshotLog& log) {
  const Time newest = log.has_newest_time() ? FromNanos(log.newest_time()) : Time::min();
  Time time = reading.source_time;
  // A connector that restarts sends some of its log again, and a file may hold one partition after
  // another. Either stays in its place.
  const bool earlier = reading.log_place ? *reading.log_place < log.log_position() && time <= newest
                                         : in_file && time + kLongestStatement < newest;
  if (!earlier) {
    time = std::max(time, newest);
    log.set_newest_time(Nanos(time));
    if (reading.log_place) log.set_log_position(*reading.log_place);
  }
  // A snapshot's row has the time at which it was read. A change that follows it may have been
  // committed, or at least begun, before that.
  if (reading.from_snapshot()) {
    log.set_source_time(std::max(Nanos(time), log.source_time()));
  } else if (log.has_source_time()) {
    time = std::max(time, FromNanos(log.source_time()) + Duration(1));
  }
  return time;
}

}  // namespace

void PutInLogOrder(Reading& reading, Origin origin, v1::SnapshotLog& log) {
  if (reading.phase == FeedPhase::kUnknown) return;
  const Time time = reading.source_time == Time::min()
                        ? Time::min()
                        : TimeInOrder(reading, origin.topic == 0, log);
  for (Event& event : reading.events) {
    if (event.kind == Event::Kind::kInteraction) {
      event.may_repeat = reading.from_snapshot() && log.changed();
      continue;
    }
    if (time != Time::min()) event.stamp.time = time;
    if (reading.log_place) event.stamp.position = origin.InLog(*reading.log_place, reading.deletes);
  }
  if (!reading.from_snapshot()) log.set_changed(true);
}

}  // namespace kith
