#include "stream/engine/options.h"

#include <cstring>

#include "infer/partner/model.h"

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

const std::shared_ptr<const PartnerModel>& EngineOptions::ModelInUse() const {
  return model ? model : PartnerModel::Default();
}

bool Shard::Owns(std::string_view id) const {
  return count == 1 || (Murmur2(id) & 0x7fffffff) % count == index;
}

}  // namespace kith
