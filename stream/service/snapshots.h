// Follows a database's snapshots through its change feed. A snapshot takes the tables one by one,
// and each table's rows spread over partitions, so no one partition can tell that it is over.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "kith/v1/progress.pb.h"
#include "stream/codec/record.h"
#include "stream/service/broker.h"

namespace kith {

void NoteRecord(const Fetched& record, const Reading& reading, v1::SnapshotLog& log);

struct PartitionLog {
  std::string topic;
  const v1::SnapshotLog* log;
};

// A topic that may yet get rows of a snapshot that has begun, if there is one. It needs the logs of
// all mapped partitions, and whether those have `rested` for a while.
std::optional<std::string> AwaitedTopic(std::span<const PartitionLog> partitions,
                                        bool rested = false);

// In the database's time. No row of the snapshot is from before `began`.
struct SnapshotSpan {
  Time began, ended;
};

// The last snapshot of a topic, if that has been marked as ended.
std::optional<SnapshotSpan> LastSnapshot(std::span<const PartitionLog> partitions,
                                         const std::string& topic);

}  // namespace kith
