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
#include "stream/service/tombstone_guard.h"

namespace kith {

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

  struct Polled {
    std::size_t records = 0;  // that were new
    Duration waited{};        // for the first, as `slice` counts
  };
  // Applies up to `most` records that have arrived. It reads nothing while too many rejections
  // wait, or after a failed read until the input is in sight again. It calls `step` between a
  // snapshot's rows and other events, so that each change can have its own cause.
  absl::StatusOr<Polled> Poll(Duration wait, std::size_t most, const Slice& slice,
                              absl::FunctionRef<void()> step);

  // Does what had to wait until every partition was read far enough: erases deleted rows, and ends
  // what a whole snapshot lacks. It must have caught up.
  void Settle(absl::FunctionRef<void()> step);
  // Settles, right after a step, and is live until the next Open(). Returns those whose households
  // may have been moved by input that the published verdicts do not reflect.
  ProfileSet EndCatchUp();
  // What that input was.
  Cause CauseOfUnjudged() const;

  // Whether it has passed the floor, and the end that the input had at Open().
  bool CaughtUp() const;
  bool AtEnd() const;
  // How many offsets were left to read at the last Open() or look, and still are.
  std::uint64_t Lag() const;
  // Whether the graph has yet to see any input at all.
  bool Empty() const;
  // A topic that a database snapshot under way has more rows for, if any.
  std::optional<std::string> AwaitedTopic() const;

  Positions applied() const;
  Offsets offsets() const;
  // Notes what the next start must know.
  void Describe(v1::StoreHeader& header);
  void Describe(v1::ShardProgress& progress) const;
  // Whether that has moved on since. It can with no record, as over a transaction's marker.
  bool HeaderIsOld() const { return offsets() != described_ || tombstones_.HeaderIsOld(); }

  bool has_rejections() const { return !rejections_.empty(); }
  // Moves the waiting rejections to `outputs`, and notes in `progress` how far they go.
  void TakeRejections(std::vector<Output>& outputs, v1::ShardProgress& progress);

 private:
  using Entry = Cursors::value_type;

  absl::Status Reassign(const Extents& extents);
  absl::Status Seek(const Extents& extents);
  absl::Status Prepare(Entry& entry);
  absl::Status Take(Entry& entry, const Fetched& record, absl::FunctionRef<void()> step);
  bool IsPast(Time time, Time read_at) const;
  v1::Places FinalDeletions() const;
  std::vector<PartitionLog> Logs() const;
  void NoteUnjudged(const Reading& reading);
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
  Offsets described_;  // to the store
  TombstoneGuard tombstones_;
  std::map<std::string, Time> swept_;  // by topic, the start of the last whole snapshot
  Cursors cursors_;
  ProfileSet moved_;  // for EndCatchUp()
  std::vector<Entry*> assigned_;
  std::vector<Output> rejections_;
  std::size_t new_records_ = 0;
};

}  // namespace kith
