// A librdkafka handle, set up as Kith needs it, and the questions that any handle can ask.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <librdkafka/rdkafka.h>

#include "stream/kafka/settings.h"
#include "stream/service/broker.h"

namespace kith {

// Owns a librdkafka object.
template <class T, void (*kDestroy)(T*)>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kDestroy), kDestroy>>;

using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

PartitionList ToList(const Offsets& offsets);

// Blocking calls wait this long at a time, and then look whether the process is stopping.
inline constexpr int kSliceMs = 1'000;

// Thread-safe. No error or log line holds the value of an option, which may be a secret.
class Client {
 public:
  using Properties = std::vector<std::pair<std::string, std::string>>;

  // The user's options override `defaults`, and may not touch `fixed`.
  static absl::StatusOr<std::unique_ptr<Client>> Create(rd_kafka_type_t type,
                                                        const KafkaSettings& settings,
                                                        const Properties& defaults,
                                                        const Properties& fixed);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // The partition count of each of these topics that exists. Waits up to `patience` for a broker,
  // but only a few seconds for one that refuses the credentials.
  absl::StatusOr<std::map<std::string, std::int32_t>> Topics(const std::vector<std::string>& names,
                                                             Duration patience);
  // A log's end is the high watermark only if the handle reads uncommitted records. It waits out an
  // election.
  absl::StatusOr<Extents> ExtentsOf(const std::map<std::string, std::int32_t>& topics);
  absl::StatusOr<std::string> ClusterId();

  rd_kafka_t* get() const { return handle_; }
  const KafkaSettings& settings() const { return settings_; }
  // Cancelled if the process is stopping.
  absl::Status Running() const;
  // A Status for an error in `doing`: final if it is about permission, and otherwise Unavailable.
  static absl::Status Explain(std::string_view doing, rd_kafka_resp_err_t error);
  // The first record that could not be delivered since the last call, if any.
  rd_kafka_resp_err_t TakeDeliveryError() {
    return delivery_error_.exchange(RD_KAFKA_RESP_ERR_NO_ERROR);
  }

 private:
  explicit Client(KafkaSettings settings) : settings_(std::move(settings)) {}
  absl::Status Configure(rd_kafka_conf_t* conf, const Properties& defaults,
                         const Properties& fixed);
  absl::Status Refusal();
  absl::StatusOr<Extents> AskForExtents(const std::map<std::string, std::int32_t>& topics);

  KafkaSettings settings_;
  rd_kafka_t* handle_ = nullptr;
  std::atomic<rd_kafka_resp_err_t> delivery_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::mutex mutex_;
  std::string trouble_;   // the latest, in librdkafka's words
  bool refused_ = false;  // whether that was about credentials or certificates
};

}  // namespace kith
