// The replica's place in the input. It applies each record once, reports each bad one once, and
// refuses a log that is not the one that the graph came from: a shortened feed would otherwise be
// published as mass break-ups.
#pragma once

#include <limits>
#include <map>
#include <vector>

#include "kith/v1/progress.pb.h"
#include "stream/codec/decoder.h"
#include "stream/engine/engine.h"
#include "stream/service/broker.h"

namespace kith {

using Positions = google::protobuf::RepeatedPtrField<v1::Position>;

class Feed {
 public:
  // The shard with the global jobs is the one that `rejects`.
  Feed(Broker& broker, Engine& engine, bool rejects)
      : broker_(broker), engine_(engine), rejects_(rejects) {}

  // Says which input the engine already holds, before the first Open().
  void Restore(const Positions& applied);
  // Starts reading, or starts again, after recovery has found out what was published.
  absl::Status Open(const v1::History& history, const v1::ShardProgress& progress);
  // Takes up added partitions. With `suspicious`, also rereads each last record to compare it.
  absl::Status Recheck(bool suspicious);

  // Applies what has arrived, and returns how many new records that was. It reads nothing while
  // too many rejections wait.
  absl::StatusOr<std::size_t> Poll(Duration wait);

  // Whether it has passed the floor, and the end that the input had at Open().
  bool CaughtUp() const;
  bool AtEnd() const;
  // Whether the graph has yet to see any input at all.
  bool Empty() const;

  Positions applied() const;
  Offsets offsets() const;

  bool has_rejections() const { return !rejections_.empty(); }
  // Moves the waiting rejections to `outputs`, and notes in `progress` how far they go.
  void TakeRejections(std::vector<Output>& outputs, v1::ShardProgress& progress);

 private:
  struct Anchor {
    std::int64_t offset = -1, timestamp_ms = 0;
  };
  struct Cursor {
    std::int64_t applied = 0;         // the engine holds all before this
    Anchor last;                      // the last record of those
    std::int64_t read = 0;            // where the consumer is, which may be further back
    std::int64_t rejected_until = 0;  // bad records before this are published, or waiting
    std::int64_t floor = 0;
    Anchor floor_anchor;
    std::int64_t end_at_open = 0;
    bool at_end = false, reached_end = false;
    std::uint64_t position_base = 0;
  };
  using Entry = std::pair<const Partition, Cursor>;

  static Anchor AnchorOf(const v1::Position& position);
  absl::Status Seek(const Extents& extents);
  absl::Status Take(Entry& entry, const Fetched& record);
  absl::StatusOr<Event> Decode(const Fetched& record);

  Broker& broker_;
  Engine& engine_;
  bool rejects_;
  EventDecoder decoder_;
  std::map<Partition, Cursor> cursors_;
  std::vector<Entry*> assigned_;
  std::vector<Output> rejections_;
  std::size_t new_records_ = 0;
};

}  // namespace kith
