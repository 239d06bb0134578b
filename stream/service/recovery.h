// Makes a replica the one writer of its shard, and finds out what that shard has published.
// Nothing that was read before the fence is trusted.
#pragma once

#include <future>
#include <optional>

#include "stream/service/ledger.h"

namespace kith {

struct RecoveryOptions {
  Shard shard{};
  bool json = false;
  bool accept_partial_graph = false;
  bool was_writer = false;  // this process has recovered before
};

class Recovery {
 public:
  struct Result {
    v1::History history;
    v1::ShardProgress progress;
    Past past;
  };

  // `held` is the history of the facts that the replica already has, if it has any.
  Recovery(Broker& broker, const RecoveryOptions& options, std::optional<v1::History> held)
      : broker_(broker), options_(options), held_(std::move(held)) {}

  // Takes one step, with at most one write. Returns how long to pause before the next.
  absl::StatusOr<Duration> Turn();

  bool awaits_layout() const { return phase_ == Phase::kAwaitLayout && said_waiting_; }
  // Set once recovery is done.
  std::optional<Result>& result() { return result_; }

 private:
  enum class Phase : std::uint8_t {
    kPrepare,
    kAwaitLayout,
    kFence,
    kReadBack,
    kFenceOthers,
    kReopen
  };

  absl::Status Prepare();
  absl::StatusOr<Duration> AwaitLayout();
  absl::Status ReadBack();
  absl::Status FenceNext();
  absl::Status Reopen();
  absl::StatusOr<v1::Layout> FirstLayout();
  absl::Status CheckNotReplaced(const Ledger& ledger) const;
  absl::Status CheckLayout(const v1::Layout& layout) const;
  void Commit(const v1::Layout& layout, Phase next);

  Broker& broker_;
  RecoveryOptions options_;
  std::optional<v1::History> held_;
  Phase phase_ = Phase::kPrepare;
  Cluster cluster_;
  std::future<absl::Status> commit_;
  std::uint32_t unfenced_ = 0;  // shards from 1 to just below this
  bool said_waiting_ = false;
  std::optional<Result> result_;
};

}  // namespace kith
