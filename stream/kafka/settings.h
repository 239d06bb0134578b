// How to reach Kafka.
#pragma once

#include <atomic>
#include <string>
#include <utility>
#include <vector>

namespace kith {

struct KafkaSettings {
  std::string brokers;
  std::vector<std::pair<std::string, std::string>> options{};  // librdkafka's, from -X
  std::string token_file{};  // for OAUTHBEARER; whoever writes it keeps it fresh
  // What the names of topics, groups and transactional ids start with, so that ACLs can cover them.
  std::string prefix = "kith";
  // For a service: a broker that hangs is given up as soon as its cluster gives it up.
  bool fails_over_quickly = false;
  const std::atomic<bool>* stop = nullptr;  // once it is true, waiting ends with Cancelled
};

}  // namespace kith
