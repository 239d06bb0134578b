#include "stream/service/replica.h"

#include "base/check.h"
#include "base/log.h"
#include "infer/withheld.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kIdleWait = 50ms;
constexpr Duration kBusyWait = 2ms;  // while a commit, a fit or a verdict is pending
constexpr Duration kPromptWait = 1ms;
constexpr Duration kRetryPause = 500ms;
constexpr Duration kLastCommitWait = 3s;
// An idle writer must still commit, or it would not notice being fenced, and its id would expire.
constexpr Duration kHeartbeat = 1min;
constexpr Duration kProgressInterval = 1s;  // when the input moves and no verdict does
constexpr Duration kSaveInterval = 1s;
constexpr Duration kSyncInterval = 10s;
constexpr std::size_t kMaxUnsavedFacts = 2'000'000;
// History that starts to arrive on an empty feed ends at the first lull, or at the feed's end
// after this long.
constexpr Duration kLull = 1s;
constexpr Duration kLongestFirstBurst = 10s;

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

Replica::Replica(const ReplicaOptions& options, Broker& broker, Disk& disk, Background background,
                 Time clock)
    : options_(options),
      settings_(SettingsOf(options)),
      broker_(broker),
      engine_(options.engine, clock),
      store_(disk, engine_.mutable_facts()),
      feed_(broker, engine_, options.input, options.engine.shard.HasGlobalJobs()),
      fitter_(engine_, background),
      learner_(engine_, std::move(background)),
      last_save_(clock) {
  feed_.SetClock(clock);
}

absl::Status Replica::Load() {
  KITH_ASSIGN_OR_RETURN(const v1::StoreHeader header, store_.Load());
  if (header.has_history()) history_ = header.history();
  return feed_.Restore(header);
}

absl::StatusOr<Duration> Replica::Turn(Time clock, bool promptly) {
  promptly_ = promptly;
  idle_ = true;
  feed_.SetClock(clock);
  KITH_RETURN_IF_ERROR(KeepStore(clock));
  absl::StatusOr<Duration> pause = Advance(clock);
  if (!absl::IsUnavailable(pause.status())) return pause;

  // What was published is no longer known. Keep the graph, and find out again.
  if (const std::string trouble = MessageOf(pause.status());
      std::exchange(last_trouble_, trouble) != trouble) {
    Warn("{}; recovering", trouble);
  }
  ++vitals_.recoveries;
  phase_ = Phase::kRecovering;
  recovery_.reset();
  ready_ = false;
  return kRetryPause;
}

absl::Status Replica::Stop() {
  // A transaction left open would hold up every reader until it timed out.
  if (commit_.valid()) commit_.wait_for(kLastCommitWait);
  if (!history_) return absl::OkStatus();
  if (store_.purge_due()) KITH_RETURN_IF_ERROR(store_.Purge(StoreHeader()));
  KITH_RETURN_IF_ERROR(store_.Save(StoreHeader(), true));
  return store_.Wait();
}

absl::StatusOr<Duration> Replica::Advance(Time clock) {
  KITH_RETURN_IF_ERROR(FinishCommit());
  if (phase_ == Phase::kRecovering) return commit_.valid() ? kBusyWait : Recover(clock);
  KITH_RETURN_IF_ERROR(phase_ == Phase::kCatchingUp ? CatchUp(clock) : Live(clock));
  return phase_ == Phase::kLive && !Reads() ? kBusyWait : 0s;  // otherwise the poll paces the loop
}

absl::StatusOr<Duration> Replica::Recover(Time clock) {
  if (!recovery_) {
    recovery_.emplace(
        broker_,
        RecoveryOptions{options_.engine.shard, options_.json, options_.accept_partial_graph},
        history_);
  }
  KITH_ASSIGN_OR_RETURN(const Duration pause, recovery_->Turn());
  std::optional<Recovery::Result>& result = recovery_->result();
  if (!result) return pause;

  KITH_RETURN_IF_ERROR(feed_.Open(result->history, result->progress));
  history_ = std::move(result->history);
  engine_.mutable_facts().SetErasureKey(history_->erasure_key());
  progress_ = std::move(result->progress);
  read_back_ = std::move(result->verdicts);
  options_.engine.models.learned_partners = learned_ = std::move(result->learned_partners);
  settings_ = SettingsOf(options_);
  learner_.Abandon();
  recovery_.reset();
  last_trouble_.clear();
  last_commit_ = clock;
  phase_ = Phase::kCatchingUp;
  return 0s;
}

// Publishes no verdict: until the floor is passed, the graph is older than what the topics say.
absl::Status Replica::CatchUp(Time clock) {
  if (!feed_.CaughtUp() || awaits_history_) KITH_RETURN_IF_ERROR(Read(clock, kIdleWait));
  if (engine_.state().Backlogged()) Step(clock);
  if (MayCommit(clock) && (feed_.has_rejections() || clock - last_commit_ >= kHeartbeat)) {
    Commit({}, clock);
  }
  if (!feed_.CaughtUp() || AwaitsHistory(clock)) return absl::OkStatus();

  awaits_history_ = ready_ = false;
  backfill_ =
      (progress_.unjudged_origins() | feed_.OriginsSince(progress_.floor())) == kFromSnapshot;
  feed_.Settle([] {});
  Step(clock);
  feed_.GoLive();
  engine_.Resume({.records = std::exchange(read_back_, {}),
                  .households_made = progress_.households_made(),
                  .other_settings = progress_.settings() != settings_,
                  .refitting = progress_.refitting(),
                  .learned_partners = learned_,
                  .learned_from = progress_.learned_from(),
                  .scorecard = progress_.scorecard()},
                 clock);
  last_save_ = clock;
  unpublished_input_ = true;
  phase_ = Phase::kLive;
  return absl::OkStatus();
}

// Half a snapshot is no graph to judge: a table of consents may be the half that is missing.
bool Replica::AwaitsHistory(Time clock) {
  if (progress_.caught_up()) return false;
  const std::optional<std::string> topic = feed_.AwaitedTopic();
  if (topic || feed_.Empty()) {
    const std::string what =
        topic ? "the database's snapshot to end on " + *topic : "the first event";
    if (std::exchange(awaited_, what) != what) Log("ready, and waiting for {}", what);
    awaits_history_ = ready_ = true;
    first_event_ = clock;
    return true;
  }
  const bool over = clock - last_event_ >= kLull || clock - first_event_ >= kLongestFirstBurst;
  return awaits_history_ && !(over && feed_.AtEnd());
}

// History, and the effects of new settings, are published before any further event is applied, so
// that neither is mixed up with news.
bool Replica::Reads() const {
  return progress_.caught_up() && progress_.settings() == settings_ && !next_models_;
}

absl::Status Replica::FollowModels(Time clock) {
  if (const std::optional<std::string> record = broker_.TakeModel()) {
    KITH_ASSIGN_OR_RETURN(auto model, ParseModelRecord(*record));
    // The topic is read from its beginning again after each recovery.
    if (!learned_ || model->message().revision() > learned_->message().revision()) {
      learned_ = std::move(model);
      if (!next_models_) next_models_ = options_.engine.models;
    }
  }
  if (!next_models_ || engine_.HasWork(clock)) return absl::OkStatus();
  next_models_->learned_partners = learned_;
  const Models before =
      std::exchange(options_.engine.models, *std::exchange(next_models_, std::nullopt));
  settings_ = SettingsOf(options_);
  engine_.Adopt(options_.engine.models, clock);
  if (const auto& model = options_.engine.models.PartnersOrDefault();
      model != before.PartnersOrDefault()) {
    Log("partners are now judged by {}", model->Describe());
  }
  return absl::OkStatus();
}

absl::Status Replica::Live(Time clock) {
  // Asked here, between one commit and the next: on a steady feed there is no other such moment.
  if (!ready_ && !commit_.valid() && Reads() && !engine_.rechecking()) {
    ready_ = true;
    Log("ready, with {}; {}", engine_.state().DescribeTies(),
        DescribeWithheld(engine_.state().facts()));
    return absl::OkStatus();  // so that the API opens at once
  }
  KITH_RETURN_IF_ERROR(FollowModels(clock));
  if (Reads()) {
    const bool pending = engine_.HasWork(clock) || feed_.has_rejections();
    Duration wait = pending || commit_.valid() || fitter_.running() ? kBusyWait : kIdleWait;
    if (promptly_) wait = kPromptWait;
    if (pending && MayCommit(clock)) wait = 0s;
    KITH_RETURN_IF_ERROR(Read(clock, wait));
    Step(clock);
  }
  fitter_.Turn(clock, last_event_);
  learner_.Turn(clock);
  if (MayCommit(clock)) Publish(clock);
  return absl::OkStatus();
}

absl::Status Replica::Read(Time clock, Duration wait) {
  KITH_ASSIGN_OR_RETURN(const bool looked, feed_.Watch());
  const auto step = [&] {
    if (phase_ == Phase::kLive) Step(clock);
  };
  KITH_ASSIGN_OR_RETURN(const std::size_t records, feed_.Poll(wait, step));
  if (looked && phase_ == Phase::kLive) feed_.Settle(step);
  if (records > 0) {
    last_event_ = clock;
    unpublished_input_ = unsaved_input_ = unstepped_input_ = true;
    idle_ = false;
    vitals_.events += records;
    if (phase_ == Phase::kLive) staleness_.Read(clock);
  }
  return absl::OkStatus();
}

absl::Status Replica::FinishCommit() {
  if (!commit_.valid() || commit_.wait_for(0s) != std::future_status::ready) {
    return absl::OkStatus();
  }
  KITH_RETURN_IF_ERROR(commit_.get());
  if (!committing_.empty()) broker_.ReportLag(std::exchange(committing_, {}));
  ++vitals_.commits;
  vitals_.rejections += uncounted_rejections_;
  for (const auto& [kind, cause] : uncounted_changes_) ++vitals_.changes[kind][cause];
  staleness_.Committed();
  return absl::OkStatus();
}

bool Replica::MayCommit(Time clock) const {
  // History is published as fast as it can be. So is anything, should the clock have gone back.
  return !commit_.valid() && (!progress_.caught_up() || clock < last_judged_ ||
                              clock - last_judged_ >= options_.commit_interval);
}

void Replica::Step(Time clock) {
  const auto start = std::chrono::steady_clock::now();
  engine_.Step(clock);
  if (std::exchange(unstepped_input_, false))
    vitals_.steps.Add(std::chrono::steady_clock::now() - start);
}

void Replica::Publish(Time clock) {
  const bool news = progress_.caught_up() && engine_.state().facts().now() > options_.changes_after;
  if (engine_.HasWork(clock)) last_judged_ = clock;
  std::vector<Output> outputs = engine_.Publish({.clock = clock,
                                                 .announce = news,
                                                 .limit = options_.profiles_per_commit,
                                                 .backfill = backfill_});

  const bool more = engine_.HasWork(clock);
  idle_ &= !more;
  staleness_.Judged(more ? engine_.state().names().size() / options_.profiles_per_commit + 1 : 0);
  if (outputs.empty()) staleness_.Committed();

  const v1::ShardProgress before = progress_;
  const bool learned = learner_.Deliver(outputs, progress_, clock);
  if (engine_.partners()) *progress_.mutable_scorecard() = engine_.partners()->scorecard();
  if (!engine_.rechecking() && fitter_.ready()) {
    progress_.set_caught_up(true);
    progress_.set_settings(settings_);
  }
  if (const HouseholdPublisher* households = engine_.households()) {
    progress_.set_households_made(households->made());
    progress_.set_refitting(households->has_model_dirt() &&
                            (before.refitting() || !households->rechecking()));
  }
  const bool milestone = learned || progress_.caught_up() != before.caught_up() ||
                         progress_.settings() != before.settings() ||
                         (before.refitting() && !progress_.refitting());
  const Duration since = clock - last_commit_;
  if (outputs.empty() && !milestone && !feed_.has_rejections() && !broker_.WantsCommit() &&
      since < (unpublished_input_ ? kProgressInterval : kHeartbeat)) {
    return;
  }
  progress_.set_unjudged_origins(
      engine_.HasWork(Time::max()) ? before.unjudged_origins() | feed_.OriginsSince(before.floor())
                                   : 0);
  *progress_.mutable_floor() = feed_.applied();
  for (const Topic topic : kVerdictTopics) {
    (*progress_.mutable_live_keys())[NameOf(topic)] = engine_.publisher(topic).live_keys();
  }
  committing_ = feed_.offsets();
  unpublished_input_ = false;
  Commit(std::move(outputs), clock);
}

void Replica::Commit(std::vector<Output> outputs, Time clock) {
  KITH_CHECK(!commit_.valid() && phase_ != Phase::kRecovering);
  KITH_CHECK(phase_ == Phase::kLive || outputs.empty());  // the graph is older than the topics
  feed_.TakeRejections(outputs, progress_);
  feed_.Describe(progress_);
  uncounted_rejections_ = std::ranges::count(outputs, Topic::kRejected, &Output::topic);
  uncounted_changes_.clear();
  for (const Output& output : outputs) {
    if (output.topic != Topic::kChanges) continue;
    const auto& change = static_cast<const v1::Change&>(*output.value);
    uncounted_changes_.emplace_back(change.kind(), change.cause());
  }
  outputs.push_back(ProgressRecord(options_.engine.shard, progress_));
  commit_ = broker_.Commit(std::move(outputs));
  last_commit_ = last_judged_ = clock;
}

// The store may be ahead of the output or behind it. Both are safe, so it goes at its own pace.
absl::Status Replica::KeepStore(Time clock) {
  if (!history_) return absl::OkStatus();
  if (store_.purge_due() && !purge_at_) purge_at_ = clock + options_.purge_interval;
  if (purge_at_ && clock >= *purge_at_) {
    purge_at_.reset();
    return store_.Purge(StoreHeader());
  }
  const bool due = clock - last_save_ >= (phase_ == Phase::kLive ? kSaveInterval : kSyncInterval);
  if (!due && store_.unsaved() < kMaxUnsavedFacts) return absl::OkStatus();
  if (!unsaved_input_ && store_.unsaved() == 0 && !feed_.HeaderIsOld()) return store_.Wait();
  const bool sync = clock - last_sync_ >= kSyncInterval;
  if (sync) last_sync_ = clock;
  last_save_ = clock;
  unsaved_input_ = false;
  return store_.Save(StoreHeader(), sync);
}

const Vitals& Replica::Examine(Time clock) {
  // A rolling update reaches shard 0 last, and waits for the others to be ready.
  const bool waits = (recovery_ && recovery_->awaits_layout()) || (ready_ && !live());
  using enum Vitals::Phase;
  vitals_.phase =
      waits ? kWaiting
            : (live() ? kLive : (phase_ == Phase::kRecovering ? kRecovering : kCatchingUp));
  vitals_.ready = waits || live();
  vitals_.shard = options_.engine.shard;
  vitals_.turned = clock;
  vitals_.lag = feed_.Lag();
  vitals_.stale_since = staleness_.since();
  vitals_.solved = fitter_.solved();
  vitals_.failed_solves = fitter_.failed_solves();
  vitals_.Observe(engine_);
  return vitals_;
}

v1::StoreHeader Replica::StoreHeader() {
  v1::StoreHeader header;
  *header.mutable_history() = history_.value_or(v1::History());
  feed_.Describe(header);
  return header;
}

}  // namespace kith
