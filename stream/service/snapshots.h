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

// Notes a new record, and moves its events behind the snapshot rows that came before it.
void NoteRecord(const Fetched& record, Reading& reading, v1::SnapshotLog& log);

struct PartitionLog {
  std::string topic;
  const v1::SnapshotLog* log;
};

// A topic that may yet get rows of a snapshot that has begun, if there is one. It needs the logs of
// all mapped partitions.
std::optional<std::string> AwaitedTopic(std::span<const PartitionLog> partitions);

}  // namespace kith
