// How far one partition of the input has been read, and what it has shown so far.
#pragma once

#include <map>
#include <optional>

#include "kith/v1/progress.pb.h"
#include "stream/codec/record.h"
#include "stream/service/broker.h"

namespace kith {

using Positions = google::protobuf::RepeatedPtrField<v1::Position>;

inline Partition PartitionOf(const v1::Position& position) {
  return {position.topic(), position.partition()};
}
v1::Position* AddPosition(Positions& positions, const Partition& partition, std::int64_t offset);

// A record by which a log is told from another that has taken its place.
struct Anchor {
  static Anchor Of(const v1::Position& position);

  std::int64_t offset = -1, timestamp_ms = 0;
};

struct Cursor {
  // The log had this end when it was `asked`, by the wall clock.
  void NoteEnd(std::int64_t offset, Time asked);
  // Call it after reading.
  void NoteDrained();
  // Whether it has been read past that time of its source by the hold, or has rested for the hold
  // since the wall clock said `read_at`.
  bool IsPast(Time time, Time read_at, Duration hold) const;

  std::int64_t applied = 0;         // the engine holds all before this
  Anchor last;                      // the last record of those
  std::int64_t read = 0;            // where the consumer is, which may be further back
  std::int64_t rejected_until = 0;  // bad records before this are published, or waiting
  std::int64_t judged_until = 0;    // the verdicts that the last run left reflect all before this
  std::int64_t floor = 0;
  Anchor floor_anchor;
  std::int64_t end_at_open = 0, end = 0;
  bool at_end = false, reached_end = false;
  Origin origin;
  std::int64_t final_until = 0;  // format 1 read all before this, and took each deletion as final
  std::optional<Time> stamped;   // the last timestamp that could be right
  bool compacted = false;

  Time source_time = Time::min();  // the newest on any record
  // By the wall clock: when the last record came, and when the log held no more than has been
  // applied.
  Time heard_at = Time::min(), drained_at = Time::min();
  std::optional<std::pair<std::int64_t, Time>> probe;  // an end to reach, and when it was the end

  RecordReader* reader = nullptr;
  std::uint64_t columns = 0;  // the fingerprint of its mapping, if it has one
  v1::SnapshotLog snapshots;  // kept only then
};

using Cursors = std::map<Partition, Cursor>;

}  // namespace kith
