// One replica of `kith serve`: the engine between a feed, a store and a transactional output.
//
// Its promise to a read_committed reader, through any crash: each change and each rejection appears
// once, a change's `before` is the verdict published last, and a verdict commits with its change.
#pragma once

#include <future>
#include <optional>

#include "state/fact_store.h"
#include "stream/service/feed.h"
#include "stream/service/fitter.h"
#include "stream/service/learner.h"
#include "stream/service/recovery.h"
#include "stream/service/vitals.h"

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
  // The most profiles of each kind of verdict that one transaction judges.
  std::size_t profiles_per_commit = 50'000;
};

class Replica {
 public:
  // `broker` and `disk` must outlive it.
  Replica(const ReplicaOptions& options, Broker& broker, Disk& disk, Background background,
          Time clock);

  // Loads the store. Call it once, first.
  absl::Status Load();
  // Does a bounded piece of work, and returns how long to pause before the next. An error is final.
  // With `promptly`, it hardly waits for input.
  absl::StatusOr<Duration> Turn(Time clock, bool promptly = false);
  // Lets the last transaction end, and syncs the store. Skipping this costs time at the next start,
  // and nothing else.
  absl::Status Stop();

  // Has profiles judged under these models, as soon as what is pending under the old is published.
  void Adopt(Models models) { next_models_ = std::move(models); }

  // Whether recovery is over, and all that was read at its end is published.
  bool ready() const { return ready_; }
  // Whether the engine's verdicts are current, so that it can be asked.
  bool live() const { return ready_ && phase_ == Phase::kLive; }
  // Whether the last turn had nothing to read or to judge.
  bool idle() const { return idle_; }
  const Engine& engine() const { return engine_; }
  const Vitals& Examine(Time clock);

 private:
  enum class Phase : std::uint8_t { kRecovering, kCatchingUp, kLive };

  absl::StatusOr<Duration> Advance(Time clock);
  absl::StatusOr<Duration> Recover(Time clock);
  absl::Status CatchUp(Time clock);
  bool AwaitsHistory(Time clock);
  absl::Status Live(Time clock);

  absl::Status Read(Time clock, Duration wait);
  absl::Status FollowModels(Time clock);
  absl::Status FinishCommit();
  bool Reads() const;
  bool MayCommit(Time clock) const;
  void Step(Time clock);
  void Publish(Time clock);
  void Commit(std::vector<Output> outputs, Time clock);
  absl::Status KeepStore(Time clock);
  v1::StoreHeader StoreHeader();

  ReplicaOptions options_;
  std::string settings_;
  Broker& broker_;
  Engine engine_;
  FactStore store_;
  Feed feed_;
  Fitter fitter_;
  Learner learner_;

  std::optional<Models> next_models_;
  std::shared_ptr<const PartnerModel> learned_;  // the newest on the models topic
  Phase phase_ = Phase::kRecovering;
  std::optional<Recovery> recovery_;
  std::optional<v1::History> history_;  // of the facts; unset until there are any
  v1::ShardProgress progress_;          // as of the last transaction begun
  std::vector<Output> read_back_;       // until the catch-up ends
  std::future<absl::Status> commit_;
  Offsets committing_;  // the floor of the transaction under way
  bool ready_ = false;
  bool unpublished_input_ = false, unsaved_input_ = false;
  bool awaits_history_ = false;  // the catch-up found the feed empty, or inside a snapshot
  bool backfill_ = false;        // only a snapshot's rows were unpublished at the last recovery
  std::string awaited_;          // the last that the log said of that wait
  Time first_event_{}, last_event_{}, last_judged_{}, last_commit_{};
  Time last_save_, last_sync_{};
  std::optional<Time> purge_at_;
  std::string last_trouble_;

  Vitals vitals_;
  Staleness staleness_;
  std::vector<std::pair<v1::Change::Kind, v1::Change::Cause>>
      uncounted_changes_;  // until they commit
  std::uint64_t uncounted_rejections_ = 0;
  bool promptly_ = false, idle_ = false, unstepped_input_ = false;
};

}  // namespace kith
