// The replica's place in the input. It applies each record once, reports each bad one once, and
// refuses a log that is not the one that the graph came from: a shortened feed would otherwise be
// published as mass break-ups.
#pragma once

#include <limits>
#include <map>
#include <vector>

#include "kith/v1/progress.pb.h"
#include "stream/codec/record.h"
#include "stream/engine/engine.h"
#include "stream/service/broker.h"

namespace kith {

using Positions = google::protobuf::RepeatedPtrField<v1::Position>;

struct FeedOptions {
  Mappings mappings{};
  bool accept_new_columns = false;
};

// Reads a record, with its timestamp standing in for any time that it lacks.
Reading& ReadRecord(RecordReader& reader, const Fetched& record);

// Gives a record's events their place in the order of all input.
void PlaceEvents(const Partition& partition, const Fetched& record, Reading& reading);

class Feed {
 public:
  // The shard with the global jobs is the one that `rejects`.
  Feed(Broker& broker, Engine& engine, FeedOptions options, bool rejects)
      : broker_(broker), engine_(engine), options_(std::move(options)), rejects_(rejects) {}

  // Says which input the engine already holds, before the first Open().
  absl::Status Restore(const Positions& applied);
  // Starts reading, or starts again, after recovery has found out what was published.
  absl::Status Open(const v1::History& history, const v1::ShardProgress& progress);
  // Takes up added partitions. With `suspicious`, also rereads each last record to compare it.
  absl::Status Recheck(bool suspicious);

  // Applies what has arrived, and returns how many new records that was. It reads nothing while
  // too many rejections wait. It calls `step` between a snapshot's rows and other events, so that
  // each change can have its own cause.
  absl::StatusOr<std::size_t> Poll(Duration wait, absl::FunctionRef<void()> step);

  // Whether it has passed the floor, and the end that the input had at Open().
  bool CaughtUp() const;
  bool AtEnd() const;
  // How many offsets were left to read at the last Open() or Recheck(), and still are.
  std::uint64_t Lag() const;
  // Whether the graph has yet to see any input at all.
  bool Empty() const;
  // A topic that a database snapshot under way has more rows for, if any.
  std::optional<std::string> AwaitedTopic() const;
  // Where the input that the engine holds from these places on came from.
  Origins OriginsSince(const Positions& floor) const;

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
    std::int64_t end_at_open = 0, end = 0;
    bool at_end = false, reached_end = false;
    std::uint64_t position_base = 0;
    RecordReader* reader = nullptr;
    std::uint64_t columns = 0;  // the fingerprint of its mapping, if it has one
    v1::SnapshotLog snapshots;  // kept only then
  };
  using Entry = std::pair<const Partition, Cursor>;

  static Anchor AnchorOf(const v1::Position& position);
  absl::Status Seek(const Extents& extents);
  absl::Status Prepare(Entry& entry);
  absl::Status Take(Entry& entry, const Fetched& record, absl::FunctionRef<void()> step);
  void Apply(Cursor& cursor, const Fetched& record, Reading& reading,
             absl::FunctionRef<void()> step);

  Broker& broker_;
  Engine& engine_;
  FeedOptions options_;
  bool rejects_;
  std::map<std::string, std::unique_ptr<RecordReader>> readers_;  // by topic
  bool in_snapshot_rows_ = false;
  std::map<Partition, Cursor> cursors_;
  std::vector<Entry*> assigned_;
  std::vector<Output> rejections_;
  std::size_t new_records_ = 0;
};

}  // namespace kith
