// Reads committed records from explicit offsets. It joins no group and commits nothing by itself.
#pragma once

#include <memory>
#include <vector>

#include "stream/kafka/client.h"

namespace kith {

class Consumer {
 public:
  // A fetch waits up to `fetch_wait_ms` for records, which delays word of a partition's end.
  static absl::StatusOr<Consumer> Create(const KafkaSettings& settings, const std::string& group,
                                         int fetch_wait_ms);

  // Starts from these offsets, and from the beginning of `also`, whose place is the last.
  absl::Status Assign(const Offsets& starts, const std::optional<Partition>& also = std::nullopt);
  // After Assign(), on any thread. A handle that is already connected would not look for them until
  // its next scan, up to a second later. If this fails, that scan still comes.
  void FindLeaders() const;
  absl::Status Poll(Duration wait, std::size_t most, Broker::Visit visit);
  // Assigns the extents, and visits their records until each partition has reached its end.
  absl::Status ReadAll(const Extents& extents, Broker::Visit visit);
  // Commits offsets for the group in the background, and ignores errors.
  void Report(const Offsets& offsets);

  // For Fetched::partition.
  const Partition& partition(std::size_t place) const { return assigned_[place]; }

 private:
  absl::Status Deliver(const rd_kafka_message_t& message, Broker::Visit visit);

  std::unique_ptr<Client> client_;
  Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
  std::vector<Partition> assigned_;
  std::size_t last_place_ = 0;  // records come in runs from one partition
};

}  // namespace kith
