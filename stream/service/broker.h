// What a replica needs of Kafka. The protocol is written against this, so that tests can crash it
// at every call with no broker.
//
// An Unavailable error means that trying again may help, and Cancelled that the process is
// stopping. Any other is final.
#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "base/time.h"
#include "stream/engine/output.h"

namespace kith {

struct Partition {
  std::string topic;
  std::int32_t index = 0;

  auto operator<=>(const Partition&) const = default;
};

// A partition's log holds the offsets from `first` to just before `end`.
struct Extent {
  std::int64_t first = 0, end = 0;
};

using Extents = std::map<Partition, Extent>;
using Offsets = std::map<Partition, std::int64_t>;

// A record, or word that a partition has no more for now. Its views last for the call.
struct Fetched {
  std::size_t partition = 0;  // its place among those assigned
  std::int64_t offset = 0;    // at the end: of the next record
  bool at_end = false;
  std::int64_t timestamp_ms = -1;
  std::optional<std::string_view> key{}, value{};
};

struct Cluster {
  std::string id;
  std::map<Topic, std::int32_t> partitions;
};

class Broker {
 public:
  using Visit = absl::FunctionRef<absl::Status(const Fetched&)>;
  using VisitOutput = absl::FunctionRef<absl::Status(Topic, std::string_view key,
                                                     std::optional<std::string_view> value)>;

  virtual ~Broker() = default;

  // Creates the topics that may be created, and checks the others.
  virtual absl::StatusOr<Cluster> Prepare() = 0;

  // Settles that shard's last transaction, and stops its writer from committing another. For this
  // replica's own shard, it also makes this replica the writer.
  virtual absl::Status Fence(std::uint32_t shard) = 0;
  // Visits every committed record that was written before the call, a key's values in order.
  virtual absl::Status ReadBack(std::span<const Topic> topics, VisitOutput visit) = 0;
  // Starts one transaction. Only one may be under way. After an error its outcome is unknown, and
  // nothing more may be committed before the next Fence().
  virtual std::future<absl::Status> Commit(std::vector<Output> outputs) = 0;
  // Whether the topics need a commit even if there is nothing to say, so that they get compacted.
  virtual bool WantsCommit() const { return false; }

  virtual absl::StatusOr<Extents> DescribeInput() = 0;
  // The same, in the background. One at a time.
  virtual std::future<absl::StatusOr<Extents>> LookAtInput() = 0;
  // Whether the whole process has stood still since the last call, and so has seen nothing.
  virtual bool TakeFreeze() = 0;
  // For how long each input topic that is compacted keeps a tombstone.
  virtual absl::StatusOr<std::map<std::string, Duration>> CompactedInputs() {
    return std::map<std::string, Duration>();
  }
  // Reads the input from these offsets on, and forgets any earlier ones.
  virtual absl::Status Assign(const Offsets& starts) = 0;
  // Visits up to `most` committed records, waiting up to `wait` for the first.
  virtual absl::Status Poll(Duration wait, std::size_t most, Visit visit) = 0;
  // The last value on the models topic that Poll() has come past since this was last called.
  virtual std::optional<std::string> TakeModel() = 0;
  // Tells lag monitors how far the input has been published. Kith never reads it back.
  virtual void ReportLag(const Offsets& offsets) = 0;
};

}  // namespace kith
