#include "stream/kafka/client.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "base/log.h"

namespace kith {
namespace {

// Each would undo a part of the promise, on one kind of handle or another.
constexpr std::array kReserved = {"auto.offset.reset",        "allow.auto.create.topics",
                                  "enable.auto.commit",       "auto.commit.enable",
                                  "enable.auto.offset.store", "enable.idempotence",
                                  "enable.partition.eof",     "group.id",
                                  "isolation.level",          "partitioner",
                                  "transactional.id"};
// By default librdkafka waits a minute for a broker that hangs, and only then asks who leads now.
constexpr std::array<std::pair<const char*, const char*>, 5> kQuickFailover = {{
    {"socket.timeout.ms", "4000"},
    {"socket.connection.setup.timeout.ms", "4000"},
    {"topic.metadata.refresh.interval.ms", "1000"},
    {"metadata.max.age.ms", "900000"},  // or it would follow that interval
    {"fetch.max.bytes", "4194304"},     // so that an answer fits in the timeout
}};
constexpr int kFirstVersionWithScramForKafka4 = 0x020601ff;
constexpr int kRequestMs = 5'000;
constexpr int kOffsetsMs = 2'000;  // after which it asks again, perhaps of a new leader
// A proxy that hangs up in the handshake looks like a refusal, but does not keep it up.
constexpr Duration kLastingRefusal = std::chrono::seconds(3);
// librdkafka asks for the next token once four fifths of this have passed.
constexpr std::chrono::seconds kTokenLife{75};
constexpr Duration kElectionPatience = std::chrono::seconds(10);
constexpr std::chrono::milliseconds kElectionPause{100};

using Metadata = Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;

void ReadToken(rd_kafka_t* handle, const char* /*config*/, void* client) {
  const std::string& path = static_cast<Client*>(client)->settings().token_file;
  std::string token;
  std::ifstream(path) >> token;
  const auto expiry = (WallClock() + kTokenLife).time_since_epoch() / std::chrono::milliseconds(1);
  std::array<char, 512> error{};  // never shown, since it may quote the token
  if (token.empty() || rd_kafka_oauthbearer_set_token(handle, token.c_str(), expiry, "kith",
                                                      nullptr, 0, error.data(), error.size())) {
    rd_kafka_oauthbearer_set_token_failure(handle, fmt::format("{} holds no token", path).c_str());
  }
}

}  // namespace

PartitionList ToList(const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.index)
        ->offset = offset;
  }
  return list;
}

absl::StatusOr<std::unique_ptr<Client>> Client::Create(rd_kafka_type_t type,
                                                       const KafkaSettings& settings,
                                                       const Properties& defaults,
                                                       const Properties& fixed) {
  std::unique_ptr<Client> client(new Client(settings));
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  KITH_RETURN_IF_ERROR(client->Configure(conf.get(), defaults, fixed));
  std::array<char, 512> error{};
  client->handle_ = rd_kafka_new(type, conf.get(), error.data(), error.size());
  if (!client->handle_) return WrongCall("the Kafka options do not work: {}", error.data());
  std::ignore = conf.release();        // the handle owns it now
  if (!settings.token_file.empty()) {  // an idle producer is never polled
    const Owned<rd_kafka_error_t, rd_kafka_error_destroy> refused(
        rd_kafka_sasl_background_callbacks_enable(client->handle_));
    if (refused) return WrongCall("--token-file needs -X sasl.mechanism=OAUTHBEARER");
  }
  return client;
}

Client::~Client() {
  if (handle_) rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

absl::Status Client::Configure(rd_kafka_conf_t* conf, const Properties& defaults,
                               const Properties& fixed) {
  std::array<char, 512> error{};
  const auto set = [&](const std::string& name, const std::string& value) {
    return rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size()) ==
           RD_KAFKA_CONF_OK;
  };
  if (!set("builtin.features", "gzip,snappy,lz4,zstd")) {
    return Failure("this librdkafka lacks a codec: {}", error.data());
  }
  set("bootstrap.servers", settings_.brokers);
  set("client.id", "kith");
  set("socket.nagle.disable", "true");
  set("reconnect.backoff.max.ms", "1000");
  set("allow.auto.create.topics", "false");
  for (const auto& [name, value] : kQuickFailover) {
    if (settings_.fails_over_quickly) set(name, value);
  }
  for (const auto& [name, value] : settings_.options) {
    // librdkafka refuses to wait longer for a request than for its transaction.
    int limit = 0;
    if (name == "transaction.timeout.ms" && absl::SimpleAtoi(value, &limit) && limit < kRequestMs) {
      set("socket.timeout.ms", value);
    }
  }
  for (const auto& [name, value] : defaults) set(name, value);  // an older library may lack one
  for (const auto& [name, value] : settings_.options) {
    if (std::ranges::any_of(kReserved, [&](const char* kept) {
          return name == kept || name == std::string("topic.") + kept;
        })) {
      return WrongCall("-X {} is not allowed: Kith's guarantees depend on it", name);
    }
    if (set(name, value)) continue;
    const bool quotes_value = !value.empty() && absl::StrContains(error.data(), value);
    return WrongCall("librdkafka {} refuses -X {}: {}", rd_kafka_version_str(), name,
                     quotes_value ? "that value is not valid, or not in this build" : error.data());
  }
  for (const auto& [name, value] : fixed) set(name, value);

  rd_kafka_conf_set_opaque(conf, this);
  if (!settings_.token_file.empty()) {
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf, ReadToken);
    rd_kafka_conf_enable_sasl_queue(conf, 1);
  }
  rd_kafka_conf_set_log_cb(conf, [](const rd_kafka_t*, int level, const char*, const char* text) {
    if (level == 7) Log("librdkafka: {}", text);  // only with -X debug=...
  });
  rd_kafka_conf_set_error_cb(conf, [](rd_kafka_t*, int code, const char* text, void* self) {
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) return;
    auto& client = *static_cast<Client*>(self);
    const std::lock_guard lock(client.mutex_);
    client.trouble_ = text;
    client.refused_ |= code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
  });
  set("delivery.report.only.error", "true");
  rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
    rd_kafka_resp_err_t none = RD_KAFKA_RESP_ERR_NO_ERROR;
    static_cast<Client*>(self)->delivery_error_.compare_exchange_strong(none, message->err);
  });
  return absl::OkStatus();
}

absl::StatusOr<std::map<std::string, std::int32_t>> Client::Topics(
    const std::vector<std::string>& names, Duration patience) {
  const auto start = std::chrono::steady_clock::now();
  const rd_kafka_metadata_t* answer = nullptr;
  absl::Status refusal;
  // Asking about all topics can create none, whatever the broker's settings.
  while (rd_kafka_metadata(handle_, 1, nullptr, &answer, kSliceMs) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    KITH_RETURN_IF_ERROR(Running());
    const Duration waited = std::chrono::steady_clock::now() - start;
    refusal.Update(Refusal());  // librdkafka does not report the same one twice
    if (waited >= kLastingRefusal) KITH_RETURN_IF_ERROR(refusal);
    if (waited < patience) continue;
    const std::lock_guard lock(mutex_);
    return Unavailable("no Kafka broker answers at {}{}", settings_.brokers,
                       trouble_.empty() ? "" : " (" + trouble_ + ")");
  }
  const Metadata metadata(answer);
  std::map<std::string, std::int32_t> topics;
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    if (std::ranges::find(names, topic.topic) == names.end()) continue;
    if (topic.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return Explain(fmt::format("looking up {}", topic.topic), topic.err);
    }
    topics[topic.topic] = topic.partition_cnt;
  }
  return topics;
}

absl::Status Client::Refusal() {
  rd_kafka_poll(handle_, 0);
  const std::lock_guard lock(mutex_);
  if (!std::exchange(refused_, false)) return absl::OkStatus();
  const bool scram = std::ranges::any_of(settings_.options, [](const auto& option) {
    return option.first.starts_with("sasl.mechanism") && option.second.starts_with("SCRAM");
  });
  const bool too_old = scram && rd_kafka_version() < kFirstVersionWithScramForKafka4;
  return Unavailable(
      "the broker refused the connection: {}{}", trouble_,
      too_old ? fmt::format(". SCRAM on Kafka 4 needs librdkafka 2.6.1 or later, and this is {}",
                            rd_kafka_version_str())
              : "");
}

absl::StatusOr<Extents> Client::ExtentsOf(const std::map<std::string, std::int32_t>& topics) {
  const auto deadline = std::chrono::steady_clock::now() + kElectionPatience;
  for (;; std::this_thread::sleep_for(kElectionPause)) {
    absl::StatusOr<Extents> extents = AskForExtents(topics);
    if (!absl::IsUnavailable(extents.status()) || std::chrono::steady_clock::now() > deadline)
      return extents;
    KITH_RETURN_IF_ERROR(Running());
    // It may be a topic that is gone, and not a leader that has moved.
    std::vector<std::string> names;
    for (const auto& entry : topics) names.push_back(entry.first);
    KITH_ASSIGN_OR_RETURN(const auto known, Topics(names, kElectionPatience));
    if (known.size() < names.size()) return extents;
  }
}

absl::StatusOr<Extents> Client::AskForExtents(const std::map<std::string, std::int32_t>& topics) {
  Extents extents;
  for (const auto& [time, field] : {std::pair{RD_KAFKA_OFFSET_BEGINNING, &Extent::first},
                                    {RD_KAFKA_OFFSET_END, &Extent::end}}) {
    Offsets questions;
    for (const auto& [topic, count] : topics) {
      for (std::int32_t index = 0; index < count; ++index) questions[{topic, index}] = time;
    }
    const PartitionList list = ToList(questions);
    rd_kafka_resp_err_t error = rd_kafka_offsets_for_times(handle_, list.get(), kOffsetsMs);
    for (const auto& answer : std::span(list->elems, list->cnt)) {
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
        error =
            answer.offset < 0 && !answer.err ? RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE : answer.err;
      }
      extents[{answer.topic, answer.partition}].*field = answer.offset;
    }
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return Explain("asking for offsets", error);
  }
  return extents;
}

absl::StatusOr<std::string> Client::ClusterId() {
  char* const text = rd_kafka_clusterid(handle_, kRequestMs);
  if (!text) return Unavailable("the broker does not give its cluster's id");
  std::string id = text;
  rd_kafka_mem_free(handle_, text);
  return id;
}

absl::Status Client::Running() const {
  return settings_.stop && *settings_.stop ? absl::CancelledError("stopped") : absl::OkStatus();
}

absl::Status Client::Explain(std::string_view doing, rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      return Failure("{}: {}. docs/operations.md lists the ACLs that Kith needs", doing,
                     rd_kafka_err2str(error));
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      return Failure("{}: {}", doing, rd_kafka_err2str(error));
    default:
      return Unavailable("{}: {}", doing, rd_kafka_err2str(error));
  }
}

}  // namespace kith
