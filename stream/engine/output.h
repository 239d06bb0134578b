// What the engine publishes, before any encoding.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <google/protobuf/message.h>

namespace kith {

// The format of the output topics.
inline constexpr std::uint32_t kTopicsVersion = 2;

enum class Topic : std::uint8_t {
  kPartners,
  kHouseholds,
  kPatterns,
  kTies,
  kChanges,
  kRejected,
  kProgress,
  kModels,
};

// These hold one current value per key, and are the only memory of what was published.
inline constexpr std::array kVerdictTopics = {Topic::kPartners, Topic::kHouseholds,
                                              Topic::kPatterns, Topic::kTies};
inline constexpr std::array kAllTopics = {Topic::kPartners, Topic::kHouseholds, Topic::kPatterns,
                                          Topic::kTies,     Topic::kChanges,    Topic::kRejected,
                                          Topic::kProgress, Topic::kModels};

// What follows the prefix and a dot.
std::string NameOf(Topic topic);

inline bool IsCompacted(Topic topic) {
  return topic != Topic::kChanges && topic != Topic::kRejected;
}

// These have one partition, and are protobuf whatever --output-format says.
inline bool IsInternal(Topic topic) { return topic == Topic::kProgress || topic == Topic::kModels; }

using Message = google::protobuf::Message;

// An empty message of the topic's type.
std::unique_ptr<Message> NewValue(Topic topic);

struct Output {
  Topic topic;
  std::string key;
  std::unique_ptr<Message> value;  // null for a tombstone
};

}  // namespace kith
