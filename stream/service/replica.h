// One replica of `kith serve`: the engine between a feed, a store and a transactional output.
//
// Its promise to a read_committed reader, through any crash: each change and each rejection appears
// once, a change's `before` is the verdict published last, and a verdict commits with its change.
#pragma once

#include <optional>

#include "stream/service/committer.h"
#include "stream/service/fitter.h"
#include "stream/service/history_end.h"
#include "stream/service/learner.h"
#include "stream/service/recovery.h"
#include "stream/service/store_keeper.h"

namespace kith {

struct ReplicaOptions {
  EngineOptions engine{};
  FeedOptions input{};
  bool json = false;
  bool accept_partial_graph = false;
  std::optional<Time> changes_after{};
  // The least time between the starts of two transactions.
  Duration commit_interval = std::chrono::milliseconds(100);
  // How long erasures gather before the store's files are rewritten.
  Duration purge_interval = std::chrono::seconds(30);
  // A transaction that has this many records takes no more.
  std::size_t records_per_commit = 50'000;
  Stopwatch stopwatch = SteadyTime;
};

class Replica {
 public:
  // `broker`, `disk` and `executor` must outlive it.
  Replica(const ReplicaOptions& options, Broker& broker, Disk& disk, Executor& executor,
          Time clock);

  // Loads the store. Call it once, first.
  absl::Status Load() { return store_.Load(); }
  // Does a slice of work, and returns how long to pause before the next. An error is final. With
  // `promptly`, it hardly waits for input.
  absl::StatusOr<Duration> Turn(Time clock, bool promptly = false);
  // Lets the last transaction end, and syncs the store. Skipping this costs time at the next start,
  // and nothing else.
  absl::Status Stop();

  // Has profiles judged under these models, once all have been under the ones before.
  void Adopt(Models models) { next_models_ = std::move(models); }

  // Whether all that was read at the end of recovery is published, so that the engine can be asked.
  bool live() const { return phase_ == Phase::kLive; }
  // The same, or it has nothing to publish until history arrives.
  bool ready() const { return live() || phase_ == Phase::kAwaitingHistory; }
  // Whether the last turn had nothing to read or to judge.
  bool idle() const { return idle_; }
  const Engine& engine() const { return engine_; }
  const Vitals& Examine(Time clock);

 private:
  // It goes through them in order, and back to the first when a commit's outcome is unknown.
  enum class Phase : std::uint8_t {
    kRecovering,
    kCatchingUp,       // publishes no verdict: the graph may be older than what the topics say
    kAwaitingHistory,  // only on a first start that finds the feed empty, or inside a snapshot
    kRejudging,        // reads nothing, so that history and new settings are not mixed up with news
    kLive,
  };

  // The verdicts for one transaction. Nothing is read while they gather, so they share its floor.
  struct Batch {
    Time began;
    std::vector<Output> outputs{};
    bool complete = false;  // it waits for the transaction before
  };

  absl::StatusOr<Duration> Advance(Time clock, bool promptly);
  absl::StatusOr<Duration> Recover(Time clock);
  absl::StatusOr<Duration> CatchUp(Time clock);
  void BeginRejudging(Time clock);
  Duration Rejudge(Time clock);
  absl::StatusOr<Duration> Follow(Time clock, bool promptly);

  absl::Status FollowModels();
  absl::Status Read(Time clock, Duration wait);
  bool IsBatchDue(Time clock) const;
  void Judge(Time clock);
  void Fill(Batch& batch, Time clock);
  void Commit(std::vector<Output> outputs, Time clock);
  Slice NewSlice() const;

  ReplicaOptions options_;
  std::string settings_;
  Broker& broker_;
  Vitals vitals_;
  Engine engine_;
  Feed feed_;
  StoreKeeper store_;
  Committer committer_;
  Fitter fitter_;
  Learner learner_;
  HistoryEnd history_end_;
  Staleness staleness_;

  Phase phase_ = Phase::kRecovering;
  std::optional<Recovery> recovery_;
  Past past_;  // from recovery until the catch-up ends
  std::optional<Batch> batch_;
  std::optional<Models> next_models_;
  BatchSize records_per_step_{256, 8192, 100'000};
  Time last_event_{}, last_batch_{};
  Duration batch_took_{};
  Duration waited_{};  // for input, in this turn
  bool idle_ = false;
  std::string last_trouble_;
};

}  // namespace kith
