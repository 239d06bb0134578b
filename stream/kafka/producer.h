// Writes records, in transactions if it has an id.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "stream/kafka/client.h"

namespace kith {

// One thread at a time.
class Producer {
 public:
  // With an id, also fences that id's earlier writer, and waits until its last transaction is
  // settled.
  static absl::StatusOr<Producer> Create(const KafkaSettings& settings,
                                         const std::optional<std::string>& transactional_id);

  // Waits while the queue is full.
  absl::Status Send(const std::string& topic, std::optional<std::string_view> key,
                    std::optional<std::string_view> value,
                    std::int32_t partition = RD_KAFKA_PARTITION_UA);
  // Without transactions: waits until every record is delivered.
  absl::Status Flush();

  // After any error from these, or from Send() between them, the outcome is unknown. Do not abort
  // and carry on: librdkafka may take a new id, and let a replaced replica write again.
  absl::Status Begin();
  absl::Status Commit();
  // Ends a transaction that has had no error. Its records reach the log, and no reader.
  absl::Status Abandon();

 private:
  // Repeats a transactional call for as long as its error says to.
  absl::Status Persist(std::string_view doing, absl::FunctionRef<rd_kafka_error_t*()> call);
  absl::Status Explain(std::string_view doing, rd_kafka_resp_err_t error) const;

  std::unique_ptr<Client> client_;
  std::map<std::string, Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>> topics_;
};

}  // namespace kith
