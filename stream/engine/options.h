// What an engine computes, and for whom.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"
#include "infer/household/attribute_type.h"
#include "infer/models.h"
#include "state/state.h"

namespace kith {

// Replica `index` of `count`.
struct Shard {
  std::uint32_t index = 0, count = 1;

  // Divides ids as Java's Kafka client divides keys among partitions.
  std::uint32_t OwnerOf(std::string_view id) const;
  bool Owns(std::string_view id) const { return OwnerOf(id) == index; }
  // Households, the fit and rejections belong to one replica.
  bool HasGlobalJobs() const { return index == 0; }
};

struct EngineOptions {
  bool partners = true;
  bool closest = false;  // a file, which needs the rankings
  bool households = true;
  bool patterns = true;
  bool ties = true;           // whether their counts are kept even if no verdict needs them
  bool publish_ties = false;  // whether they are records too
  bool features = false;      // these two are files, which need each circle
  bool subgraphs = false;
  bool publish_at_risk = false;
  bool spectrum = true;
  std::size_t eigenvectors = 16;
  std::size_t max_fit_bytes = std::size_t{1} << 30;

  TieOptions tie_source{};
  Models models{};
  double partnered_share = kDefaultPartneredShare;
  AttributeTypes attribute_types{};
  std::uint32_t max_ego = kDefaultMaxEgo;
  bool opt_in = false;
  // By how much a verdict must win to replace the one published.
  double margin = 0.1;
  // How long the loss of a partner or housemate waits after removals, for an erasure to explain it.
  Duration hold{};
  Shard shard{};

  StateOptions ForState() const;
  // Names all that can change a verdict while the facts stay the same.
  std::string Settings() const;
  bool Ranks() const { return partners || closest; }
  bool NeedsCircles() const {
    return Ranks() || patterns || ties || publish_ties || features || subgraphs;
  }
};

}  // namespace kith
