// What an engine computes, and for whom.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/time.h"
#include "state/graph.h"

namespace kith {

// Replica `index` of `count`.
struct Shard {
  std::uint32_t index = 0, count = 1;

  // Divides ids as Java's Kafka client divides keys among partitions.
  bool Owns(std::string_view id) const;
  // Households, the fit and rejections belong to one replica.
  bool HasGlobalJobs() const { return index == 0; }
};

class PartnerModel;

struct EngineOptions {
  bool partners = true;
  bool households = true;
  bool patterns = true;
  bool ties = true;           // whether their counts are kept even if no verdict needs them
  bool publish_ties = false;  // whether they are records too
  bool publish_at_risk = false;
  bool spectrum = true;
  std::size_t eigenvectors = 16;
  std::size_t max_fit_bytes = std::size_t{1} << 30;

  std::shared_ptr<const PartnerModel> model{};  // null for the default one
  std::uint32_t max_ego = kDefaultMaxEgo;
  bool opt_in = false;
  // By how much a verdict must win to replace the one published.
  double margin = 0.1;
  // How long the loss of a partner or housemate waits after removals, for an erasure to explain it.
  Duration hold{};
  Shard shard{};

  const std::shared_ptr<const PartnerModel>& ModelInUse() const;
  bool NeedsCircles() const { return partners || patterns || ties || publish_ties; }
};

}  // namespace kith
