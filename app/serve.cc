#include <thread>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "app/command.h"
#include "app/http/server.h"
#include "app/input_flags.h"
#include "base/log.h"
#include "stream/codec/encoder.h"
#include "stream/files/model_folder.h"
#include "stream/kafka/kafka.h"
#include "stream/service/replica.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t kMaxShards = 1024;
constexpr Duration kModelCheckInterval = 1s;
constexpr Duration kLongestStop = 4s;
constexpr Duration kFollowPause = 2s;

// A load or a bulk step cannot be interrupted, and to end in the middle of one loses nothing.
void EnforceStop(const std::atomic<bool>& stop) {
  while (!stop) std::this_thread::sleep_for(100ms);
  std::this_thread::sleep_for(kLongestStop);
  Log("stopped, in the middle of its work");
  std::_Exit(0);
}

absl::Status ParseShard(const std::string& text, Shard& shard) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  // A pod of a StatefulSet has a name like kith-2.
  const std::size_t dash = parts.first.rfind('-');
  const std::string ordinal = parts.first.substr(dash == 0 ? 0 : dash + 1);
  const bool valid = absl::SimpleAtoi(ordinal, &shard.index) &&
                     absl::SimpleAtoi(parts.second, &shard.count) && shard.index < shard.count &&
                     shard.count <= kMaxShards;
  return valid ? absl::OkStatus()
               : WrongCall("expected I/N, with I from 0 to N-1, and N up to {}", kMaxShards);
}

class ServeCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    options_.engine.hold = kDefaultHold;
    DeclareKafka(flags, kafka_);
    flags.Text("--state", "DIR", state_, "The folder that keeps this replica's facts").Required();
    DeclareInputTopics(flags, topics_.inputs);
    DeclareColumns(flags, options_.input.mappings);
    DeclarePrefix(flags, kafka_);
    flags.Add("--shard", "I/N",
              "Be replica I of N (default 0/1). I may be a pod's name, such as kith-2",
              [&](const std::string& text) { return ParseShard(text, options_.engine.shard); });
    flags.Choice("--output-format", options_.json, {{"protobuf", false}, {"json", true}},
                 "The form of published values (default protobuf)");
    flags.Switch("--publish-ties", options_.engine.publish_ties, "Also publish each tie's counts");
    DeclareEngine(flags, options_.engine, model_);
    flags.Span("--hold", options_.engine.hold,
               "How long a loss waits for an erasure, a new id for its profile, and a deleted row "
               "for its return");
    flags.Moment("--changes-after", options_.changes_after,
                 "Publish no change up to this event time, as over a backfill");
    flags.Span("--commit-interval", options_.commit_interval,
               "The least time between transactions");
    flags.Span("--purge-interval", options_.purge_interval,
               "How long erasures gather before the state folder is rewritten");
    flags.Switch("--accept-partial-graph", options_.accept_partial_graph,
                 "Start on an input whose beginning has expired");
    flags.Switch("--accept-new-columns", options_.input.accept_new_columns,
                 "Keep the facts that were read under other --columns");
    flags.Switch("--accept-old-state", options_.input.accept_old_state,
                 "Start from a state that may have missed a compacted input's tombstones");
    http_.Declare(flags,
                  "Serve the API, the dashboard, metrics and probes here, such as 127.0.0.1:8080");
    flags.Choice("--log-format", log_style_,
                 {{"text", LogStyle::kService}, {"json", LogStyle::kJson}},
                 "The form of log lines (default text)");
    flags.Finally([&] { return SettleInputTopics(options_.input.mappings, topics_.inputs); });
  }

  absl::Status Run() override {
    if (options_.engine.closest || options_.engine.features || options_.engine.subgraphs) {
      return WrongCall(
          "--only: closest, features and subgraphs are files, which `kith run` writes");
    }
    const std::atomic<bool>& stop = CatchStopSignals();
    SetLogStyle(log_style_);
    kafka_.stop = &stop;
    kafka_.fails_over_quickly = true;
    std::thread(EnforceStop, std::cref(stop)).detach();
    topics_.json = options_.json;
    options_.input.hold = options_.engine.hold;
    topics_.shard = options_.engine.shard.index;
    options_.engine.ties = false;  // only `run` reads them from the state
    ModelFolder models(model_);
    if (!model_.empty()) {
      KITH_ASSIGN_OR_RETURN(options_.engine.models, models.LoadLive());
    }
    if (http_.address) KITH_RETURN_IF_ERROR(OpenHttp(*http_.address));  // first, for the probes
    KITH_ASSIGN_OR_RETURN(broker_, ConnectToKafka(kafka_, topics_));
    KITH_ASSIGN_OR_RETURN(disk_, OpenDisk(state_));
    Replica& replica = replica_.emplace(options_, *broker_, *disk_, *executor_, WallClock());
    KITH_RETURN_IF_ERROR(replica.Load());

    while (!stop) {
      if (!model_.empty()) FollowModel(models, replica);
      const absl::StatusOr<Duration> pause =
          replica.Turn(WallClock(), api_ && api_->desk().asked_lately());
      if (absl::IsCancelled(pause.status())) break;
      KITH_RETURN_IF_ERROR(pause.status());
      if (api_) Attend(*api_, replica);
      std::this_thread::sleep_for(*pause);
    }
    KITH_RETURN_IF_ERROR(replica.Stop());
    Log("stopped");
    return absl::OkStatus();
  }

 private:
  absl::Status OpenHttp(const HttpAddress& wanted) {
    Api& api = api_.emplace();
    api.desk().Attend(nullptr, {.shard = options_.engine.shard}, true);
    KITH_ASSIGN_OR_RETURN(const HttpAddress address, StartHttpServer(wanted, http_.token, api));
    Log("listening on {}", address.Url());
    return absl::OkStatus();
  }

  void Attend(Api& api, Replica& replica) {
    api.desk().Attend(replica.live() ? &replica.engine() : nullptr, replica.Examine(WallClock()),
                      replica.idle());
    if (replica.ready() && !std::exchange(follows_changes_, true))
      executor_->Run([&] { FollowChanges(api.changes()); }, Executor::Priority::kNormal);
  }

  // From the topic, so that each replica has the committed changes of all, also after a restart.
  void FollowChanges(ChangeLog& log) const {
    const auto add = [&](const Fetched& record) {
      if (v1::Change change; record.value && Parse(*record.value, change)) {
        log.Add({record.timestamp_ms, static_cast<std::int64_t>(record.partition), record.offset},
                std::move(change));
      }
      return absl::OkStatus();
    };
    for (std::string last_trouble; !*kafka_.stop; std::this_thread::sleep_for(kFollowPause)) {
      const absl::Status status = FollowTopic(kafka_, kafka_.prefix + "." + NameOf(Topic::kChanges),
                                              ChangeLog::kCapacity, add);
      if (!*kafka_.stop && std::exchange(last_trouble, MessageOf(status)) != MessageOf(status)) {
        Warn("the API's changes are behind: {}", last_trouble);
      }
    }
  }

  void FollowModel(ModelFolder& models, Replica& replica) {
    if (WallClock() < next_model_check_) return;
    next_model_check_ = WallClock() + kModelCheckInterval;
    if (!models.Changed()) return;
    if (const auto loaded = models.LoadLive(); loaded.ok()) {
      Log("loaded a new model");
      replica.Adopt(*loaded);
    } else {
      Warn("{}; keeping the model in use", MessageOf(loaded.status()));
    }
  }

  KafkaSettings kafka_;
  TopicSettings topics_;
  std::string state_, model_;
  Time next_model_check_;
  ReplicaOptions options_;
  std::unique_ptr<Broker> broker_;
  std::unique_ptr<Disk> disk_;
  std::unique_ptr<Executor> executor_ = NewThreadExecutor();
  std::optional<Replica> replica_;
  LogStyle log_style_ = LogStyle::kService;
  HttpOptions http_;
  std::optional<Api> api_;
  bool follows_changes_ = false;
};

const Listed<ServeCommand> kServeListed(
    20, "serve", "Read events from Kafka, and publish verdicts and their changes");

}  // namespace
}  // namespace kith
