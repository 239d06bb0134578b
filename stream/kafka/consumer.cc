#include "stream/kafka/consumer.h"

#include <algorithm>
#include <array>
#include <thread>

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr int kFirstVersionWithQueueBackoff = 0x020200ff;
// Longer than an abandoned transaction can hold up a reader: its timeout, and the broker's sweep.
constexpr Duration kLongestSilence = 90s;

std::optional<std::string_view> View(const void* data, std::size_t size) {
  return data ? std::optional(std::string_view(static_cast<const char*>(data), size))
              : std::nullopt;
}

}  // namespace

absl::StatusOr<Consumer> Consumer::Create(const KafkaSettings& settings, const std::string& group,
                                          int fetch_wait_ms) {
  // An older library stops fetching for a whole second when its queue is full, so that must hold
  // a second's work.
  const bool resumes_quickly = rd_kafka_version() >= kFirstVersionWithQueueBackoff;
  Consumer consumer;
  KITH_ASSIGN_OR_RETURN(
      consumer.client_,
      Client::Create(RD_KAFKA_CONSUMER, settings,
                     {{"fetch.wait.max.ms", std::to_string(fetch_wait_ms)},
                      {"fetch.queue.backoff.ms", "10"},
                      {"fetch.error.backoff.ms", "50"},
                      {"queued.min.messages", resumes_quickly ? "200000" : "1000000"}},
                     {{"group.id", group},
                      {"enable.auto.commit", "false"},
                      {"enable.auto.offset.store", "false"},
                      {"auto.offset.reset", "error"},
                      {"isolation.level", "read_committed"},
                      {"enable.partition.eof", "true"}}));
  consumer.queue_.reset(rd_kafka_queue_get_consumer(consumer.client_->get()));
  return consumer;
}

absl::Status Consumer::Assign(const Offsets& starts, const std::optional<Partition>& also) {
  assigned_.clear();
  for (const auto& entry : starts) assigned_.push_back(entry.first);
  Offsets all = starts;
  if (also) all[assigned_.emplace_back(*also)] = RD_KAFKA_OFFSET_BEGINNING;
  last_place_ = 0;
  const rd_kafka_resp_err_t error = rd_kafka_assign(client_->get(), ToList(all).get());
  return error ? Client::Explain("assigning partitions", error) : absl::OkStatus();
}

void Consumer::FindLeaders() const {
  const rd_kafka_metadata_t* metadata = nullptr;
  if (!rd_kafka_metadata(client_->get(), 0, nullptr, &metadata, kSliceMs)) {
    rd_kafka_metadata_destroy(metadata);
  }
}

absl::Status Consumer::Poll(Duration wait, std::size_t most, Broker::Visit visit) {
  rd_kafka_poll(client_->get(), 0);
  if (most == 0) std::this_thread::sleep_for(wait);
  std::array<rd_kafka_message_t*, 256> batch{};
  absl::Status status;
  for (std::size_t seen = 0; seen < most && status.ok();) {
    // A batch waits until it is full, so wait for one record alone.
    const auto wait_ms = static_cast<int>(seen == 0 ? wait / 1ms : 0);
    const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), wait_ms, batch.data(),
                                                       seen == 0 ? 1 : batch.size());
    if (count <= 0) break;
    seen += count;
    for (rd_kafka_message_t* message : std::span(batch).first(count)) {
      if (status.ok()) status = Deliver(*message, visit);
      rd_kafka_message_destroy(message);
    }
  }
  return status;
}

absl::Status Consumer::Deliver(const rd_kafka_message_t& message, Broker::Visit visit) {
  const bool at_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  if (message.err && !at_end) {
    return Client::Explain(
        fmt::format("reading {}", message.rkt ? rd_kafka_topic_name(message.rkt) : "a topic"),
        message.err);
  }
  const auto is_source = [&](const Partition& partition) {
    return partition.index == message.partition &&
           partition.topic == rd_kafka_topic_name(message.rkt);
  };
  if (!is_source(assigned_[last_place_])) {
    const auto found = std::ranges::find_if(assigned_, is_source);
    if (found == assigned_.end()) return absl::OkStatus();
    last_place_ = found - assigned_.begin();
  }
  if (at_end) return visit({.partition = last_place_, .offset = message.offset, .at_end = true});
  return visit({.partition = last_place_,
                .offset = message.offset,
                .timestamp_ms = rd_kafka_message_timestamp(&message, nullptr),
                .key = View(message.key, message.key_len),
                .value = View(message.payload, message.len)});
}

absl::Status Consumer::ReadAll(const Extents& extents, Broker::Visit visit) {
  Offsets starts;
  std::vector<std::int64_t> ends;  // 0 once reached
  for (const auto& [partition, extent] : extents) {
    if (extent.first == extent.end) continue;
    starts[partition] = extent.first;
    ends.push_back(extent.end);
  }
  if (starts.empty()) return absl::OkStatus();
  KITH_RETURN_IF_ERROR(Assign(starts));
  FindLeaders();

  // Markers and aborted records leave gaps, so only word of the end may show that it is reached.
  // A quiet poll shows nothing.
  auto heard = std::chrono::steady_clock::now();
  while (std::ranges::any_of(ends, [](std::int64_t end) { return end > 0; })) {
    bool any = false;
    KITH_RETURN_IF_ERROR(
        Poll(std::chrono::milliseconds(kSliceMs), 10'000, [&](const Fetched& record) {
          std::int64_t& end = ends[record.partition];
          const bool wanted = !record.at_end && record.offset < end;
          any |= end > 0;
          if (record.offset + (record.at_end ? 0 : 1) >= end) end = 0;
          return wanted ? visit(record) : absl::OkStatus();
        }));
    KITH_RETURN_IF_ERROR(client_->Running());
    if (any) heard = std::chrono::steady_clock::now();
    if (std::chrono::steady_clock::now() - heard > kLongestSilence) {
      return Unavailable("reading to the end of a topic has stalled");
    }
  }
  return absl::OkStatus();
}

void Consumer::Report(const Offsets& offsets) {
  rd_kafka_commit(client_->get(), ToList(offsets).get(), 1);
}

}  // namespace kith
