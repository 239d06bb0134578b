#include "stream/service/replica.h"

#include "base/check.h"
#include "base/log.h"
#include "infer/withheld.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// What a turn gives to each kind of verdict, to a copy for a fit, and to a purge.
constexpr Duration kSlice = 5ms;
// A backlog is stepped through in larger pieces, which cost far less for each event.
constexpr Duration kStepTime = 100ms;
constexpr Duration kLongestBatch = 1s;
constexpr std::size_t kRecordsPerCatchUpTurn = 100'000;

constexpr Duration kIdleWait = 50ms;
constexpr Duration kBusyWait = 2ms;  // while a commit or a verdict is pending
constexpr Duration kPromptWait = 1ms;
constexpr Duration kRetryPause = 500ms;

std::string SettingsOf(const ReplicaOptions& options) {
  std::string settings = options.engine.Settings();
  std::vector<std::string> topics = options.input.mappings.Sources();
  if (options.input.mappings.has_general()) topics.emplace_back();
  for (const std::string& topic : topics) {
    settings += fmt::format(" {:x}", options.input.mappings.Fingerprint(topic));
  }
  return settings;
}

}  // namespace

Replica::Replica(const ReplicaOptions& options, Broker& broker, Disk& disk, Executor& executor,
                 Time clock)
    : options_(options),
      settings_(SettingsOf(options)),
      broker_(broker),
      engine_(options.engine, clock),
      feed_(broker, engine_, options.input, options.engine.shard.HasGlobalJobs()),
      store_(disk, engine_.mutable_facts(), feed_, options.purge_interval, clock),
      committer_(broker, feed_, options.engine.shard, vitals_),
      fitter_(engine_, executor),
      learner_(engine_, executor) {
  feed_.SetClock(clock);
}

absl::StatusOr<Duration> Replica::Turn(Time clock, bool promptly) {
  idle_ = true;
  waited_ = {};
  feed_.SetClock(clock);
  const bool was_live = live();
  const Slice turn = NewSlice();
  absl::StatusOr<Duration> pause = Advance(clock, promptly);
  if (was_live) vitals_.longest_turn = std::max(vitals_.longest_turn, turn.elapsed() - waited_);
  if (!absl::IsUnavailable(pause.status())) return pause;

  // What was published is no longer known. Keep the graph, and find out again.
  if (const std::string trouble = MessageOf(pause.status());
      std::exchange(last_trouble_, trouble) != trouble) {
    Warn("{}; recovering", trouble);
  }
  ++vitals_.recoveries;
  phase_ = Phase::kRecovering;
  recovery_.reset();
  batch_.reset();
  return kRetryPause;
}

absl::Status Replica::Stop() {
  committer_.Stop();
  return store_.Stop();
}

absl::StatusOr<Duration> Replica::Advance(Time clock, bool promptly) {
  KITH_ASSIGN_OR_RETURN(const bool committed, committer_.Finish(clock));
  if (committed) staleness_.Committed();
  if (batch_) {
    Judge(clock);
    return batch_ && batch_->complete ? kPromptWait : 0s;
  }
  KITH_RETURN_IF_ERROR(store_.Turn(clock, phase_ >= Phase::kRejudging, NewSlice()));
  switch (phase_) {
    case Phase::kRecovering:
      return Recover(clock);
    case Phase::kCatchingUp:
    case Phase::kAwaitingHistory:
      return CatchUp(clock);
    case Phase::kRejudging:
      return Rejudge(clock);
    case Phase::kLive:
      return Follow(clock, promptly);
  }
  std::unreachable();
}

absl::StatusOr<Duration> Replica::Recover(Time clock) {
  KITH_CHECK(!committer_.busy());
  if (!recovery_) {
    recovery_.emplace(
        broker_,
        RecoveryOptions{options_.engine.shard, options_.json, options_.accept_partial_graph,
                        committer_.progress().generation() > 0},
        store_.history());
  }
  KITH_ASSIGN_OR_RETURN(const Duration pause, recovery_->Turn());
  std::optional<Recovery::Result>& result = recovery_->result();
  if (!result) return pause;

  KITH_RETURN_IF_ERROR(feed_.Open(result->history, result->progress));
  engine_.mutable_facts().SetErasureKey(result->history.erasure_key());
  store_.SetHistory(std::move(result->history));
  committer_.Resume(std::move(result->progress), clock);
  past_ = std::move(result->past);
  options_.engine.models.learned_partners = past_.learned_partners;
  learner_.Abandon();
  recovery_.reset();
  last_trouble_.clear();
  phase_ = Phase::kCatchingUp;
  return 0s;
}

absl::StatusOr<Duration> Replica::CatchUp(Time clock) {
  if (!feed_.CaughtUp() || phase_ == Phase::kAwaitingHistory) {
    KITH_RETURN_IF_ERROR(Read(clock, kIdleWait));
  }
  if (engine_.state().Backlogged()) engine_.Step(clock);
  if (!committer_.busy() && committer_.IsDue(clock, false)) {
    committer_.Commit({}, committer_.progress(), clock);
  }
  if (!feed_.CaughtUp()) return 0s;
  if (phase_ == Phase::kAwaitingHistory) {
    if (history_end_.HasCome(feed_, clock, last_event_)) BeginRejudging(clock);
  } else if (!committer_.progress().caught_up() && history_end_.IsAhead(feed_, clock)) {
    phase_ = Phase::kAwaitingHistory;
  } else {
    BeginRejudging(clock);
  }
  return 0s;
}

void Replica::BeginRejudging(Time clock) {
  engine_.Step(clock);
  past_.moved = feed_.EndCatchUp();
  engine_.Step(clock);
  past_.cause = feed_.CauseOfUnjudged();
  if (committer_.progress().settings() != settings_) past_.cause = Cause::kModel;
  engine_.Resume(std::exchange(past_, {}), clock);
  staleness_ = {};
  phase_ = Phase::kRejudging;
}

Duration Replica::Rejudge(Time clock) {
  const v1::ShardProgress& progress = committer_.progress();
  if (!committer_.busy() && !engine_.rechecking() && progress.caught_up() &&
      progress.settings() == settings_) {
    phase_ = Phase::kLive;
    Log("ready, with {}; {}", engine_.state().DescribeTies(),
        DescribeWithheld(engine_.state().facts()));
    return 0s;
  }
  engine_.Step(clock);  // for what a purge has changed
  fitter_.Turn(clock, last_event_, NewSlice());
  if (!committer_.busy() || engine_.HasNews(clock)) Judge(clock);
  return batch_ || fitter_.busy() ? 0s : kBusyWait;
}

absl::StatusOr<Duration> Replica::Follow(Time clock, bool promptly) {
  const bool pending = engine_.HasWork(clock) || feed_.has_rejections();
  const bool busy = fitter_.busy() || learner_.busy() || store_.busy();
  Duration wait = pending || busy || committer_.busy() ? kBusyWait : kIdleWait;
  if (promptly) wait = kPromptWait;
  if (pending && IsBatchDue(clock)) wait = 0s;
  KITH_RETURN_IF_ERROR(Read(clock, wait));
  KITH_RETURN_IF_ERROR(FollowModels());
  fitter_.Turn(clock, last_event_, NewSlice());
  learner_.Turn(clock, NewSlice());
  if (IsBatchDue(clock)) Judge(clock);
  return 0s;  // the poll paces the loop
}

absl::Status Replica::FollowModels() {
  Models& models = options_.engine.models;
  if (const std::optional<std::string> record = broker_.TakeModel()) {
    KITH_ASSIGN_OR_RETURN(auto learned, ParseModelRecord(*record));
    // The topic is read from its beginning again after each recovery.
    const auto& newest = models.learned_partners;
    if (!newest || learned->message().revision() > newest->message().revision()) {
      models.learned_partners = std::move(learned);
      if (!next_models_) next_models_ = models;
    }
  }
  if (!next_models_ || engine_.sweeping()) return absl::OkStatus();
  next_models_->learned_partners = models.learned_partners;
  models = *std::exchange(next_models_, std::nullopt);
  settings_ = SettingsOf(options_);
  if (models.PartnersOrDefault() != engine_.options().models.PartnersOrDefault()) {
    Log("partners are now judged by {}", models.PartnersOrDefault()->Describe());
  }
  engine_.Adopt(models);
  return absl::OkStatus();
}

// While it is live, this also makes the counts exact.
absl::Status Replica::Read(Time clock, Duration wait) {
  KITH_ASSIGN_OR_RETURN(const bool looked, feed_.Watch());
  const auto step = [&] {
    if (live()) engine_.Step(clock);
  };
  const Slice poll = NewSlice();
  KITH_ASSIGN_OR_RETURN(
      const Feed::Polled polled,
      feed_.Poll(wait, live() ? *records_per_step_ : kRecordsPerCatchUpTurn, poll, step));
  if (looked && live()) feed_.Settle(step);
  step();
  waited_ = polled.waited;
  if (polled.records == 0) return absl::OkStatus();
  last_event_ = clock;
  idle_ = false;
  vitals_.events += polled.records;
  if (!live()) return absl::OkStatus();
  const Duration taken = poll.elapsed() - waited_;
  records_per_step_.Took(polled.records, taken, kStepTime);
  vitals_.steps.Add(taken);
  staleness_.Read(clock);
  return absl::OkStatus();
}

bool Replica::IsBatchDue(Time clock) const {
  // It is due too should the clock have gone back.
  if (clock >= last_batch_ && clock - last_batch_ < options_.commit_interval) return false;
  // Judging overlaps the transaction before, and starts as late as lets the two end together.
  return !committer_.busy() ||
         (engine_.HasWork(clock) && clock + batch_took_ >= committer_.expected_end());
}

// Judges for a slice, and commits once the batch is complete and the broker is free.
void Replica::Judge(Time clock) {
  if (!batch_) {
    if (engine_.HasWork(clock)) last_batch_ = clock;
    batch_.emplace(clock);
  }
  if (!batch_->complete) Fill(*batch_, clock);
  if (!batch_->complete || committer_.busy()) return;
  staleness_.Judged(engine_.queued(), engine_.judged());
  Commit(std::exchange(batch_, std::nullopt).value().outputs, clock);
}

void Replica::Fill(Batch& batch, Time clock) {
  // A sweep delays news by half of what that takes anyway, and so gets about half the time.
  const Duration age = std::chrono::abs(clock - batch.began);
  const bool sweeps = age <= std::max(options_.commit_interval, committer_.took()) / 2;
  const bool news =
      committer_.progress().caught_up() && engine_.state().facts().now() > options_.changes_after;
  const Round round{.clock = clock,
                    .announce = news,
                    .limit = options_.records_per_commit,
                    .slice = NewSlice(),
                    .sweeps = sweeps};
  batch.outputs.append_range(engine_.Publish(round) | std::views::as_rvalue);
  const bool more = engine_.HasNews(clock) || (sweeps && engine_.sweeping());
  idle_ &= !more;
  batch.complete =
      !more || age >= kLongestBatch || batch.outputs.size() >= options_.records_per_commit;
  if (batch.complete && last_batch_ == batch.began) batch_took_ = age + round.slice.elapsed();
}

void Replica::Commit(std::vector<Output> outputs, Time clock) {
  KITH_CHECK(phase_ >= Phase::kRejudging);  // or the graph may be older than the topics
  const v1::ShardProgress& before = committer_.progress();
  const bool settled = !engine_.rechecking() && !engine_.sweeping() && fitter_.ready();
  const bool milestone = settled && (!before.caught_up() || before.settings() != settings_);
  if (outputs.empty() && !milestone && !learner_.has_result() && !committer_.IsDue(clock, true)) {
    return staleness_.Committed();
  }

  v1::ShardProgress progress = before;
  learner_.Deliver(outputs, progress, clock);
  if (settled) {
    progress.set_caught_up(true);
    progress.set_settings(settings_);
  }
  if (!engine_.rechecking() && !engine_.HasNews(clock)) {
    progress.clear_unjudged_from();
  } else {
    *progress.mutable_unjudged_from()->mutable_positions() = UnjudgedFrom(before);
  }
  *progress.mutable_floor() = feed_.applied();
  if (engine_.partners()) *progress.mutable_scorecard() = engine_.partners()->scorecard();
  if (engine_.households()) progress.set_households_made(engine_.households()->made());
  for (const Topic topic : kVerdictTopics) {
    (*progress.mutable_live_keys())[NameOf(topic)] = engine_.publisher(topic).live_keys();
  }
  committer_.Commit(std::move(outputs), std::move(progress), clock);
}

Slice Replica::NewSlice() const { return {options_.stopwatch, kSlice}; }

const Vitals& Replica::Examine(Time clock) {
  using enum Vitals::Phase;
  constexpr std::array kShown = {kRecovering, kCatchingUp, kWaiting, kCatchingUp, kLive};
  // A rolling update reaches shard 0 last, and waits for the others to be ready.
  const bool awaits_layout = recovery_ && recovery_->awaits_layout();
  vitals_.phase = awaits_layout ? kWaiting : kShown[std::to_underlying(phase_)];
  vitals_.ready = awaits_layout || ready();
  vitals_.shard = options_.engine.shard;
  vitals_.turned = clock;
  vitals_.lag = feed_.Lag();
  vitals_.stale_since = staleness_.since();
  vitals_.solved = fitter_.solved();
  vitals_.fits = fitter_.fits();
  vitals_.failed_solves = fitter_.failed_solves();
  vitals_.Observe(engine_);
  return vitals_;
}

}  // namespace kith
