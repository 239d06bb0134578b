// What the output topics say: the layout, each shard's progress, and this shard's verdicts. They
// are the only memory of what was published.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kith/v1/progress.pb.h"
#include "stream/engine/engine.h"
#include "stream/service/cursor.h"

namespace kith {

struct Ledger {
  // Reads the progress topic and, if a shard is given, the verdicts that belong to it, and the
  // learned model.
  static absl::StatusOr<Ledger> Read(Broker& broker, std::optional<Shard> verdicts_of);

  bool Fits(Shard shard) const {
    return layout && layout->open() && layout->shards() == shard.count;
  }

  // Where the shard stands, with its live keys as counted. Fails if the topics have lost records.
  // Needs a layout.
  absl::StatusOr<v1::ShardProgress> ProgressOf(Shard shard) const;

  // The steps of a change in the number of shards; docs/operations.md says why they are safe.
  v1::Layout Closed(std::uint32_t count) const;
  v1::Layout Reopened(std::uint32_t count) const;

  std::optional<v1::Layout> layout;
  std::map<std::uint32_t, v1::ShardProgress> shards;
  Past past;                  // its records, waits and model
  bool any_verdicts = false;  // of any shard
};

// Where the input starts that may have verdicts still to be published.
inline const Positions& UnjudgedFrom(const v1::ShardProgress& progress) {
  return progress.has_unjudged_from() ? progress.unjudged_from().positions() : progress.floor();
}

absl::StatusOr<std::shared_ptr<const PartnerModel>> ParseModelRecord(std::string_view value);

Output ModelRecord(const PartnerModel& model);
Output LayoutRecord(const v1::Layout& layout);
Output ProgressRecord(Shard shard, const v1::ShardProgress& progress);

}  // namespace kith
