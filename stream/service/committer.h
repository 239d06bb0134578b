// Hands a shard's transactions to the broker, one at a time, and decides when the next is due.
#pragma once

#include <future>
#include <vector>

#include "stream/service/feed.h"
#include "stream/service/vitals.h"

namespace kith {

class Committer {
 public:
  // `vitals` counts what has committed.
  Committer(Broker& broker, Feed& feed, Shard shard, Vitals& vitals)
      : broker_(broker), feed_(feed), shard_(shard), vitals_(vitals) {}

  // Starts from what a recovery has found.
  void Resume(v1::ShardProgress progress, Time clock);
  // As of the last transaction begun.
  const v1::ShardProgress& progress() const { return progress_; }

  // Whether one is worth it with no verdict to publish. Unless `judged`, the floor cannot move.
  bool IsDue(Time clock, bool judged) const;
  // Adds the waiting rejections and the progress record, and starts the transaction.
  void Commit(std::vector<Output> outputs, v1::ShardProgress progress, Time clock);

  bool busy() const { return commit_.valid(); }
  // True if the transaction has just ended well. After an error its outcome is unknown.
  absl::StatusOr<bool> Finish(Time clock);
  // How long the last one took.
  Duration took() const { return took_; }
  // When the one under way should end, going by that.
  Time expected_end() const { return began_ + took_; }
  // A transaction left open would hold up every reader until it timed out.
  void Stop();

 private:
  bool HasUnpublishedInput() const;

  Broker& broker_;
  Feed& feed_;
  Shard shard_;
  Vitals& vitals_;
  v1::ShardProgress progress_;
  std::future<absl::Status> commit_;
  Time began_{};
  Duration took_{};
  std::vector<std::pair<v1::Change::Kind, v1::Change::Cause>> changes_;  // of the one under way
  std::uint64_t rejections_ = 0;                                         // the same
};

}  // namespace kith
