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
  const std::atomic<bool>* stop = nullptr;  // once it is true, waiting ends with Cancelled
};

}  // namespace kith
