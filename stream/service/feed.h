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
#include "stream/service/input_watch.h"
#include "stream/service/snapshots.h"

namespace kith {

using Positions = google::protobuf::RepeatedPtrField<v1::Position>;

struct FeedOptions {
  Mappings mappings{};
  // How long a deleted row has to come back, and a new id waits for its profile.
  Duration hold{};
  bool accept_new_columns = false;
  bool accept_old_state = false;
};

class Feed {
 public:
  // The shard with the global jobs is the one that `rejects`.
  Feed(Broker& broker, Engine& engine, FeedOptions options, bool rejects);

  // Call it before each of the others.
  void SetClock(Time clock) { clock_ = clock; }
  // Says which input the engine already holds, before the first Open().
  absl::Status Restore(const v1::StoreHeader& header);
  // Starts reading, or starts again, after recovery has found out what was published.
  absl::Status Open(const v1::History& history, const v1::ShardProgress& progress);
  // Keeps an eye on the input, and takes up added partitions. Returns whether it has had a new
  // look.
  absl::StatusOr<bool> Watch();

  // Applies what has arrived, and returns how many new records that was. It reads nothing while
  // too many rejections wait, or after a failed read until the input is in sight again. It calls
  // `step` between a snapshot's rows and other events, so that each change can have its own cause.
  absl::StatusOr<std::size_t> Poll(Duration wait, absl::FunctionRef<void()> step);

  // Does what had to wait until every partition was read far enough: erases deleted rows, and ends
  // what a whole snapshot lacks. It must have caught up.
  void Settle(absl::FunctionRef<void()> step);
  // The catch-up is over, until the next Open().
  void GoLive();

  // Whether it has passed the floor, and the end that the input had at Open().
  bool CaughtUp() const;
  bool AtEnd() const;
  // How many offsets were left to read at the last Open() or look, and still are.
  std::uint64_t Lag() const;
  // Whether the graph has yet to see any input at all.
  bool Empty() const;
  // A topic that a database snapshot under way has more rows for, if any.
  std::optional<std::string> AwaitedTopic() const;
  // Where the input that the engine holds from these places on came from.
  Origins OriginsSince(const Positions& floor) const;

  Positions applied() const;
  Offsets offsets() const;
  // Notes what the next start must know.
  void Describe(v1::StoreHeader& header);
  void Describe(v1::ShardProgress& progress) const;
  // Whether the store should be told that the input is still being read, even if none has come.
  bool HeaderIsOld() const;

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
  using Entry = std::pair<const Partition, Cursor>;

  static Anchor AnchorOf(const v1::Position& position);
  absl::Status Reassign(const Extents& extents);
  absl::Status Seek(const Extents& extents);
  absl::Status Prepare(Entry& entry);
  absl::Status Take(Entry& entry, const Fetched& record, absl::FunctionRef<void()> step);
  absl::Status CheckNotTooOld();
  static void Probe(Cursor& cursor, Time asked);
  bool IsPast(Time time, Time read_at) const;
  void NoteDrained();
  v1::Places FinalDeletions() const;
  std::vector<PartitionLog> Logs() const;
  void RefuseAgeless(const Fetched& record, Reading& reading) const;
  void Apply(Cursor& cursor, const Fetched& record, Reading& reading,
             absl::FunctionRef<void()> step);

  Broker& broker_;
  InputWatch watch_{broker_};
  Engine& engine_;
  FeedOptions options_;
  bool rejects_;
  std::map<std::string, std::unique_ptr<RecordReader>> readers_;  // by topic
  bool in_snapshot_rows_ = false, live_ = false;
  Time clock_{};
  std::optional<Time> read_at_;                // when the input was last read to its end
  std::optional<Time> described_read_at_;      // as the store has it
  std::map<std::string, Duration> compacted_;  // by topic, how long it keeps a tombstone
  std::map<std::string, Time> swept_;          // by topic, the start of the last whole snapshot
  std::map<Partition, Cursor> cursors_;
  std::vector<Entry*> assigned_;
  std::vector<Output> rejections_;
  std::size_t new_records_ = 0;
};

}  // namespace kith
