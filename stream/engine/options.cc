#include "stream/engine/options.h"

#include <cstring>

#include "base/text.h"
#include "base/version.h"

namespace kith {
namespace {

// MurmurHash2 with Kafka's seed. librdkafka has one, but only behind a topic handle.
std::uint32_t Murmur2(std::string_view key) {
  constexpr std::uint32_t kMultiplier = 0x5bd1e995;
  std::uint32_t hash = 0x9747b28c ^ static_cast<std::uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    std::uint32_t word = 0;
    std::memcpy(&word, key.data(), 4);
    word *= kMultiplier;
    hash = (hash * kMultiplier) ^ ((word ^ word >> 24) * kMultiplier);
  }
  if (!key.empty()) {
    std::uint32_t rest = 0;
    std::memcpy(&rest, key.data(), key.size());
    hash = (hash ^ rest) * kMultiplier;
  }
  hash = (hash ^ hash >> 13) * kMultiplier;
  return hash ^ hash >> 15;
}

}  // namespace

StateOptions EngineOptions::ForState() const {
  return {.max_ego = max_ego,
          .opt_in = opt_in,
          .owns = [shard = shard, circles = NeedsCircles()](
                      std::string_view id) { return circles && shard.Owns(id); },
          .ties = tie_source};
}

std::string EngineOptions::Settings() const {
  std::string settings = fmt::format(
      "{} model={:x} margin={} max-ego={} opt-in={} partners={} households={} patterns={}",
      Version(), models.fingerprint(), margin, max_ego, opt_in, partners, households, patterns);
  if (tie_source.from_interactions) {
    settings +=
        fmt::format(" window={} disparity={}", Seconds(tie_source.window), tie_source.disparity);
  }
  for (const auto& [name, type] : attribute_types) {
    settings += fmt::format(" {:x}={}", StableHash(name), static_cast<int>(type));
  }
  return settings;
}

std::uint32_t Shard::OwnerOf(std::string_view id) const {
  return count == 1 ? 0 : (Murmur2(id) & 0x7fffffff) % count;
}

}  // namespace kith
