#include "stream/service/recovery.h"

#include "base/executor.h"
#include "base/log.h"
#include "state/names.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLayoutPause = 200ms;
constexpr Duration kCommitPause = 1ms;

}  // namespace

absl::StatusOr<Duration> Recovery::Turn() {
  if (commit_.valid()) {
    if (!IsDone(commit_)) return kCommitPause;
    KITH_RETURN_IF_ERROR(commit_.get());
  }
  switch (phase_) {
    case Phase::kPrepare:
      KITH_RETURN_IF_ERROR(Prepare());
      break;
    case Phase::kAwaitLayout:
      return AwaitLayout();
    case Phase::kFence:
      KITH_RETURN_IF_ERROR(broker_.Fence(options_.shard.index));
      phase_ = Phase::kReadBack;
      break;
    case Phase::kReadBack:
      KITH_RETURN_IF_ERROR(ReadBack());
      break;
    case Phase::kFenceOthers:
      KITH_RETURN_IF_ERROR(FenceNext());
      break;
    case Phase::kReopen:
      KITH_RETURN_IF_ERROR(Reopen());
      break;
  }
  return 0s;
}

absl::Status Recovery::Prepare() {
  KITH_ASSIGN_OR_RETURN(cluster_, broker_.Prepare());
  if (held_ && held_->cluster_id() != cluster_.id) {
    return Failure(
        "the state folder belongs to Kafka cluster {}, and these brokers are cluster {}. Use the "
        "first cluster, or an empty state folder",
        held_->cluster_id(), cluster_.id);
  }
  phase_ = options_.shard.HasGlobalJobs() ? Phase::kFence : Phase::kAwaitLayout;
  return absl::OkStatus();
}

absl::StatusOr<Duration> Recovery::AwaitLayout() {
  KITH_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Read(broker_, std::nullopt));
  KITH_RETURN_IF_ERROR(CheckNotReplaced(ledger));
  if (ledger.Fits(options_.shard)) {
    phase_ = Phase::kFence;
    return 0s;
  }
  if (!std::exchange(said_waiting_, true)) {
    Log("waiting for --shard 0/{} to start", options_.shard.count);
  }
  return kLayoutPause;
}

absl::Status Recovery::ReadBack() {
  const Shard shard = options_.shard;
  KITH_ASSIGN_OR_RETURN(Ledger ledger, Ledger::Read(broker_, shard));
  if (!ledger.layout && (ledger.any_verdicts || !ledger.shards.empty())) {
    return Failure(
        "the progress topic was deleted or damaged: there are verdicts, but no layout. A new "
        "--prefix starts afresh");
  }
  if (ledger.layout) KITH_RETURN_IF_ERROR(CheckLayout(*ledger.layout));
  KITH_RETURN_IF_ERROR(CheckNotReplaced(ledger));

  if (ledger.Fits(shard)) {
    KITH_ASSIGN_OR_RETURN(v1::ShardProgress progress, ledger.ProgressOf(shard));
    ledger.past.households_made = progress.households_made();
    ledger.past.learned_from = progress.learned_from();
    ledger.past.scorecard = progress.scorecard();
    result_ = {ledger.layout->history(), std::move(progress), std::move(ledger.past)};
  } else if (!shard.HasGlobalJobs()) {
    phase_ = Phase::kAwaitLayout;
  } else if (!ledger.layout) {  // so nobody can have published, and there is nobody to fence
    KITH_ASSIGN_OR_RETURN(const v1::Layout first, FirstLayout());
    Commit(first, Phase::kReadBack);
  } else {
    // An id fences only its own ordinal, so the old and the new owner of a key could both write.
    Log("changing from {} to {} shards", ledger.layout->shards(), shard.count);
    const v1::Layout closed = ledger.Closed(shard.count);
    unfenced_ = closed.most_shards();
    Commit(closed, Phase::kFenceOthers);
  }
  return absl::OkStatus();
}

absl::Status Recovery::FenceNext() {
  if (unfenced_ > 1) return broker_.Fence(--unfenced_);
  phase_ = Phase::kReopen;
  return absl::OkStatus();
}

absl::Status Recovery::Reopen() {
  KITH_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Read(broker_, std::nullopt));
  if (!ledger.layout || ledger.layout->open()) {
    return Unavailable("another shard 0 changed the layout");
  }
  Commit(ledger.Reopened(options_.shard.count), Phase::kReadBack);
  return absl::OkStatus();
}

absl::StatusOr<v1::Layout> Recovery::FirstLayout() {
  v1::Layout layout;
  layout.set_generation(1);
  layout.set_shards(options_.shard.count);
  layout.set_most_shards(options_.shard.count);
  layout.set_open(true);
  layout.set_json(options_.json);
  for (const Topic topic : kVerdictTopics) {
    (*layout.mutable_partitions())[NameOf(topic)] = cluster_.partitions[topic];
  }
  v1::History& history = *layout.mutable_history();
  if (held_) {  // a new prefix for facts that the feed may no longer hold
    history = *held_;
    return layout;
  }

  history.set_cluster_id(cluster_.id);
  history.set_erasure_key(NewErasureKey());
  KITH_ASSIGN_OR_RETURN(const Extents extents, broker_.DescribeInput());
  for (const auto& [partition, extent] : extents) {
    if (extent.first > 0 && !options_.accept_partial_graph) {
      return Failure(
          "partition {} of {} starts at offset {}: earlier events have expired, so friendships "
          "would "
          "be missing. Restore a backup with `kith restore`, or give --accept-partial-graph",
          partition.index, partition.topic, extent.first);
    }
    v1::Position* origin = history.add_origin();
    origin->set_topic(partition.topic);
    origin->set_partition(partition.index);
    origin->set_offset(extent.first);
  }
  return layout;
}

// A commit that is fenced can also fail with an error that does not say so.
absl::Status Recovery::CheckNotReplaced(const Ledger& ledger) const {
  if (!options_.was_writer || !ledger.layout || !ledger.layout->open() ||
      ledger.Fits(options_.shard)) {
    return absl::OkStatus();
  }
  return Failure("fenced: there are now {} shards", ledger.layout->shards());
}

absl::Status Recovery::CheckLayout(const v1::Layout& layout) const {
  if (layout.history().cluster_id() != cluster_.id) {
    return Failure(
        "the output topics were copied from Kafka cluster {}, whose offsets do not hold here. A "
        "new --prefix starts afresh",
        layout.history().cluster_id());
  }
  if (held_ && held_->erasure_key() != layout.history().erasure_key()) {
    return Failure(
        "the state folder belongs to another --prefix. Use an empty one, or restore a backup of "
        "this prefix");
  }
  if (layout.json() != options_.json) {
    return Failure("the output topics hold {0}. Give --output-format {0}, or a new --prefix",
                   layout.json() ? "json" : "protobuf");
  }
  for (const Topic topic : kVerdictTopics) {
    const auto then = layout.partitions().find(NameOf(topic));
    if (then == layout.partitions().end() || then->second != cluster_.partitions.at(topic)) {
      return Failure(
          "the {} topic's partitions have changed, so a key could have two values. A new --prefix "
          "starts afresh",
          NameOf(topic));
    }
  }
  return absl::OkStatus();
}

void Recovery::Commit(const v1::Layout& layout, Phase next) {
  std::vector<Output> outputs;
  outputs.push_back(LayoutRecord(layout));
  commit_ = broker_.Commit(std::move(outputs));
  phase_ = next;
}

}  // namespace kith
