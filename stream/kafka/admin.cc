#include "stream/kafka/admin.h"

#include <thread>

#include "stream/kafka/kafka.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr int kCreateMs = 30'000;
constexpr Duration kVisibilityPause = 10ms;
constexpr int kVisibilityTries = 1'000;

using AdminEvent = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

// Sends a request whose answer goes to the given queue, and waits for that answer.
absl::StatusOr<AdminEvent> Ask(
    Client& admin, std::string_view doing,
    absl::FunctionRef<void(rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)> send) {
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(admin.get()));
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(admin.get(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kCreateMs, nullptr, 0);
  rd_kafka_AdminOptions_set_operation_timeout(options.get(), kCreateMs, nullptr, 0);
  send(options.get(), queue.get());
  AdminEvent event;
  while (!(event = AdminEvent(rd_kafka_queue_poll(queue.get(), kSliceMs)))) {
    KITH_RETURN_IF_ERROR(admin.Running());
  }
  if (const auto error = rd_kafka_event_error(event.get())) return Client::Explain(doing, error);
  return event;
}

absl::Status Create(Client& admin, const std::vector<TopicPlan>& plans) {
  std::vector<rd_kafka_NewTopic_t*> topics;
  for (const auto& [name, partitions, config] : plans) {
    topics.push_back(rd_kafka_NewTopic_new(name.c_str(), partitions, -1, nullptr, 0));
    for (const auto& [key, value] : config) {
      rd_kafka_NewTopic_set_config(topics.back(), key.c_str(), value.c_str());
    }
  }
  const auto answer = Ask(admin, "creating topics", [&](auto* options, auto* queue) {
    rd_kafka_CreateTopics(admin.get(), topics.data(), topics.size(), options, queue);
  });
  rd_kafka_NewTopic_destroy_array(topics.data(), topics.size());
  KITH_RETURN_IF_ERROR(answer.status());

  std::size_t count = 0;
  const auto* const* results = rd_kafka_CreateTopics_result_topics(
      rd_kafka_event_CreateTopics_result(answer->get()), &count);
  for (const auto* result : std::span(results, count)) {
    const rd_kafka_resp_err_t error = rd_kafka_topic_result_error(result);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR && error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
      const char* const reason = rd_kafka_topic_result_error_string(result);
      return Client::Explain(
          fmt::format("creating the topic {}{}", rd_kafka_topic_result_name(result),
                      reason ? fmt::format(" ({})", reason) : ""),
          error);
    }
  }
  return absl::OkStatus();
}

}  // namespace

TopicPlan EventsTopic(std::string name) {
  return {
      .name = std::move(name),
      .config = {{"cleanup.policy", "delete"}, {"retention.ms", "-1"}, {"retention.bytes", "-1"}}};
}

absl::StatusOr<std::unique_ptr<Client>> NewAdmin(const KafkaSettings& settings) {
  return Client::Create(RD_KAFKA_CONSUMER, settings, {}, {{"isolation.level", "read_uncommitted"}});
}

absl::StatusOr<std::map<std::string, std::int32_t>> EnsureTopics(
    Client& admin, const std::vector<TopicPlan>& plans) {
  std::vector<std::string> names;
  for (const TopicPlan& plan : plans) names.push_back(plan.name);
  KITH_ASSIGN_OR_RETURN(const auto existing, admin.Topics(names, kFirstContact));
  std::vector<TopicPlan> missing = plans;
  std::erase_if(missing, [&](const TopicPlan& plan) { return existing.contains(plan.name); });
  if (missing.empty()) return existing;
  KITH_RETURN_IF_ERROR(Create(admin, missing));

  // The controller answers before the brokers have heard, or opened the logs.
  for (int attempt = 0; attempt < kVisibilityTries; ++attempt) {
    auto topics = admin.Topics(names, kFirstContact);
    if (topics.ok() && topics->size() == plans.size() && admin.ExtentsOf(*topics).ok()) {
      return topics;
    }
    KITH_RETURN_IF_ERROR(admin.Running());
    std::this_thread::sleep_for(kVisibilityPause);
  }
  return Unavailable("the new topics have no leader yet");
}

absl::StatusOr<std::map<std::string, Cleanup>> DescribeCleanup(
    Client& admin, const std::vector<std::string>& topics) {
  std::vector<rd_kafka_ConfigResource_t*> resources;
  for (const std::string& topic : topics) {
    resources.push_back(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
  }
  const auto answer = Ask(admin, "reading the topics' settings", [&](auto* options, auto* queue) {
    rd_kafka_DescribeConfigs(admin.get(), resources.data(), resources.size(), options, queue);
  });
  rd_kafka_ConfigResource_destroy_array(resources.data(), resources.size());
  KITH_RETURN_IF_ERROR(answer.status());

  std::map<std::string, Cleanup> cleanups;
  std::size_t count = 0;
  const auto* const* results = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(answer->get()), &count);
  for (const auto* result : std::span(results, count)) {
    const std::string topic = rd_kafka_ConfigResource_name(result);
    if (const auto error = rd_kafka_ConfigResource_error(result)) {
      return Client::Explain("reading the settings of " + topic, error);
    }
    std::size_t size = 0;
    const auto* const* entries = rd_kafka_ConfigResource_configs(result, &size);
    for (const auto* entry : std::span(entries, size)) {
      const std::string_view name = rd_kafka_ConfigEntry_name(entry);
      const char* const value = rd_kafka_ConfigEntry_value(entry);
      if (!value) continue;
      // The greatest value, which stands for no limit, is too long to parse.
      const auto span = [&] { return ParseDuration(fmt::format("{}ms", value)); };
      Cleanup& cleanup = cleanups[topic];
      if (name == "cleanup.policy") cleanup.policy = value;
      if (name == "delete.retention.ms") cleanup.tombstone_life = span().value_or(Duration::max());
      if (name == "max.compaction.lag.ms") cleanup.longest_lag = span();
    }
  }
  return cleanups;
}

bool IsCompactedTopic(const KafkaSettings& kafka, const std::string& topic) {
  const auto admin = NewAdmin(kafka);
  if (!admin.ok() || (*admin)
                         ->Topics({topic}, kFirstContact)
                         .value_or(std::map<std::string, std::int32_t>())
                         .empty())
    return false;
  const auto cleanups = DescribeCleanup(**admin, {topic});
  return cleanups.ok() && !cleanups->empty() && cleanups->begin()->second.compacts();
}

}  // namespace kith
