#include "stream/kafka/producer.h"

#include <array>

#include "base/limits.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// Recovery starts over after this long, and so finds out whether the broker is there at all.
constexpr Duration kLongestCall = 60s;

}  // namespace

absl::StatusOr<Producer> Producer::Create(const KafkaSettings& settings,
                                          const std::optional<std::string>& transactional_id) {
  Client::Properties fixed = {{"partitioner", "murmur2_random"}, {"enable.idempotence", "true"}};
  Client::Properties defaults = {
      {"queue.buffering.max.kbytes", "65536"},
      {"compression.type", "lz4"},
      {"message.max.bytes", std::to_string(2 * kMaxRecordBytes)},  // the broker decides
      {"retry.backoff.ms", "10"}};
  if (transactional_id) {
    fixed.emplace_back("transactional.id", *transactional_id);
    defaults.emplace_back("transaction.timeout.ms", "30000");
  }
  Producer producer;
  KITH_ASSIGN_OR_RETURN(producer.client_,
                        Client::Create(RD_KAFKA_PRODUCER, settings, defaults, fixed));
  if (transactional_id) {
    KITH_RETURN_IF_ERROR(producer.Persist("fencing " + *transactional_id, [&] {
      return rd_kafka_init_transactions(producer.client_->get(), kSliceMs);
    }));
  }
  return producer;
}

absl::Status Producer::Send(const std::string& topic, std::optional<std::string_view> key,
                            std::optional<std::string_view> value, std::int32_t partition) {
  auto& handle = topics_[topic];
  if (!handle) handle.reset(rd_kafka_topic_new(client_->get(), topic.c_str(), nullptr));
  if (!handle) return Explain("writing to " + topic, rd_kafka_last_error());
  // The payload is copied, never written to; a null one is a tombstone.
  void* const payload = value ? const_cast<char*>(value->data()) : nullptr;  // NOLINT(*-const-cast)
  while (rd_kafka_produce(handle.get(), partition, RD_KAFKA_MSG_F_COPY, payload,
                          value ? value->size() : 0, key ? key->data() : nullptr,
                          key ? key->size() : 0, nullptr) != 0) {
    // A refused record does not spoil its transaction, so the caller must not go on.
    if (const auto error = rd_kafka_last_error(); error != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      return Explain("writing to " + topic, error);
    }
    rd_kafka_poll(client_->get(), 2);
    KITH_RETURN_IF_ERROR(client_->Running());
  }
  return absl::OkStatus();
}

absl::Status Producer::Flush() {
  while (rd_kafka_flush(client_->get(), kSliceMs) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    KITH_RETURN_IF_ERROR(client_->Running());
  }
  const rd_kafka_resp_err_t error = client_->TakeDeliveryError();
  return error ? Explain("delivering records", error) : absl::OkStatus();
}

absl::Status Producer::Begin() {
  return Persist("beginning a transaction",
                 [&] { return rd_kafka_begin_transaction(client_->get()); });
}

absl::Status Producer::Commit() {
  return Persist("committing", [&] { return rd_kafka_commit_transaction(client_->get(), -1); });
}

absl::Status Producer::Abandon() {
  KITH_RETURN_IF_ERROR(Flush());  // or they would be dropped unsent
  return Persist("aborting", [&] { return rd_kafka_abort_transaction(client_->get(), -1); });
}

absl::Status Producer::Persist(std::string_view doing,
                               absl::FunctionRef<rd_kafka_error_t*()> call) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestCall;
  while (const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error{call()}) {
    if (!rd_kafka_error_is_retriable(error.get()) || std::chrono::steady_clock::now() > deadline) {
      const rd_kafka_resp_err_t cause = client_->TakeDeliveryError();
      const bool tells = cause && cause != RD_KAFKA_RESP_ERR__PURGE_QUEUE;  // a purge only follows
      return Explain(doing, tells ? cause : rd_kafka_error_code(error.get()));
    }
    KITH_RETURN_IF_ERROR(client_->Running());
  }
  return absl::OkStatus();
}

absl::Status Producer::Explain(std::string_view doing, rd_kafka_resp_err_t error) const {
  std::array<char, 512> text{};
  const rd_kafka_resp_err_t fatal = rd_kafka_fatal_error(client_->get(), text.data(), text.size());
  if (fatal == RD_KAFKA_RESP_ERR__FENCED || error == RD_KAFKA_RESP_ERR__FENCED) {
    return Failure(
        "fenced: another replica has taken over this shard, or a transaction outlived its timeout");
  }
  absl::Status explained = Client::Explain(doing, fatal ? fatal : error);
  // No fatal error mends by itself, whatever its code.
  return fatal && absl::IsUnavailable(explained) ? Failure("{}: {}", doing, text.data())
                                                 : explained;
}

}  // namespace kith
