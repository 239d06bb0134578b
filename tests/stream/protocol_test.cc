// Runs replicas against a fake Kafka, crashes them at every step of the protocol, and checks the
// promise. KITH_SEED=N replays one history.
#include <cstdlib>
#include <list>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/log.h"
#include "stream/codec/encoder.h"
#include "stream/files/replay.h"
#include "stream/service/replica.h"
#include "study/town.h"
#include "tests/support/driver.h"
#include "tests/support/fake_executor.h"
#include "tests/support/memory_disk.h"
#include "tests/support/models.h"
#include "tests/support/witness.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using Flaw = FakeKafka::Flaw;

constexpr int kHistories = 2'000;
constexpr int kProfiles = 12;

class History {
 public:
  History(std::uint64_t seed, Flaw flaw) : dice_(seed), kafka_(dice_, flaw) {
    options_.engine = {.publish_ties = dice_.Chance(0.2),
                       .publish_at_risk = dice_.Chance(0.5),
                       .spectrum = false,
                       .margin = dice_.Pick(std::array{0.0, 0.1}),
                       .hold = 2s};
    if (dice_.Chance(0.6)) options_.engine.models.partners = ModelThatTrustsShares();
    options_.engine.shard.count = dice_.Between(1, 3);
    options_.purge_interval = 3s;
    options_.stopwatch = FakeStopwatch(dice_, dice_.Pick(std::array{0, 3000, 8000}));
    options_.records_per_commit = dice_.Pick(std::array{2, 5, 1000});
  }

  absl::Status Run() {
    kafka_.fault_rate = dice_.Pick(std::array{0.005, 0.03, 0.1});
    for (int count = dice_.Between(0, 40); count > 0; --count) SendEvent();
    for (int tick = 0; tick < 300; ++tick) {
      if (dice_.Chance(0.25)) SendEvent();
      if (dice_.Chance(0.04)) Meddle();
      if (dice_.Chance(0.001)) KITH_RETURN_IF_ERROR(ExpireInput());
      KITH_RETURN_IF_ERROR(Tick());
    }
    KITH_RETURN_IF_ERROR(Settle());
    KITH_RETURN_IF_ERROR(CheckTheEnd());
    return RestartInSilence();
  }

  // A town's people declare their partners, so that shard 0 learns one model after another.
  absl::Status Learn() {
    options_.engine = {.households = false, .patterns = false, .spectrum = false, .shard = {0, 2}};
    options_.records_per_commit = 100;
    kafka_.fault_rate = 0.01;
    std::deque<std::string> declarations;
    SimulateTown({.people = 250, .days = 0, .declaring = 0.8}, [&](const Event& event) {
      if (event.kind == Event::Kind::kRelationshipDeclared) {
        declarations.push_back(ToJson(ToMessage(event)));
      } else if (event.is_about_pair()) {
        kafka_.input[0].push_back(ToJson(ToMessage(event)));
      }
    });
    kafka_.most_per_poll = 2'000;
    for (; !declarations.empty(); declarations.pop_front()) {
      kafka_.input[0].push_back(declarations.front());
      if (dice_.Chance(0.04)) Meddle();
      KITH_RETURN_IF_ERROR(Tick());
    }
    KITH_RETURN_IF_ERROR(Settle());
    std::set<std::string> models;
    for (const auto& [place, bytes] : witness_.live) {
      v1::PartnerVerdict verdict;
      verdict.ParseFromString(bytes);
      models.insert(verdict.model());
    }
    if (models.size() != 1 || !models.begin()->starts_with("learned")) {
      return Failure("the verdicts are of {}", fmt::join(models, " and "));
    }
    return RestartInSilence();
  }

  const Witness& witness() const { return witness_; }

 private:
  absl::Status Settle() {
    kafka_.fault_rate = 0;
    processes_.remove_if([&](const Process& process) { return process.stray; });
    return ComeToRest();
  }

  // As an operator may: with a backup of all that has expired, for replicas that then ask for one.
  absl::Status ExpireInput() {
    const double fault_rate = kafka_.fault_rate;
    KITH_RETURN_IF_ERROR(Settle());
    last_backup_ = *processes_.front().disk;
    for (int partition = 0; const auto& log : kafka_.input)
      kafka_.expired[partition++] = std::ssize(log);
    kafka_.fault_rate = fault_rate;
    return absl::OkStatus();
  }

  // With nothing new to say, even replicas that have lost their disks must say nothing.
  absl::Status RestartInSilence() {
    processes_.clear();
    if (dice_.Chance(0.5)) disks_.clear();
    if (dice_.Chance(0.3)) options_.engine.shard.count = dice_.Between(1, 3);
    const auto published = std::tuple(witness_.live, witness_.changes, witness_.rejections);
    KITH_RETURN_IF_ERROR(ComeToRest());
    return published == std::tie(witness_.live, witness_.changes, witness_.rejections)
               ? absl::OkStatus()
               : Failure("a restart with no new input published something");
  }

  struct Process {
    std::uint32_t index;
    bool stray = false;  // its successor has been started, but it has not noticed
    std::shared_ptr<MemoryDisk> disk;
    std::unique_ptr<Broker> broker;
    std::unique_ptr<Replica> replica;
  };

  static std::string Name(std::uint32_t number) { return fmt::format("person-{:02}", number); }

  void SendEvent() {
    const std::string id = Name(dice_.Below(kProfiles));
    // The first two know many people, so that they are often each other's partner.
    const std::string other = Name(dice_.Below(dice_.Chance(0.7) ? 2 : kProfiles));
    const std::uint32_t home = dice_.Below(6);
    const double kind = dice_.Uniform();
    std::string body = fmt::format("'friendship_{}':{{'a':'{}','b':'{}'}}",
                                   kind < 0.5 ? "created" : "removed", id, other);
    if (kind > 0.65) {
      body = fmt::format(
          "'profile_created':{{'id':'{0}','attributes':{{'x':'{1}','y':'{1}','z':'{2}'}}}}", id,
          home, home + dice_.Below(2));
    }
    if (kind > 0.78) {
      body = fmt::format("'interaction':{{'a':'{}','b':'{}'}}", Name(home % 4), Name(home % 4 ^ 1));
    }
    if (kind > 0.90) {
      body = fmt::format("'relationship_declared':{{'id':'{}','status':{},'partner':'{}'}}", id,
                         dice_.Below(4), other);
    }
    if (kind > 0.91) {
      body = "'relationship_declared':{'id':'person-00','status':4,'partner':'person-01'}";
    }
    if (kind > 0.925) {
      body = fmt::format("'household_declared':{{'id':'{}','household':'{}'}}", id,
                         dice_.Pick(std::array{"", "h"}));
    }
    if (kind > 0.94) body = "'bad':1";
    if (kind > 0.97) {
      body = fmt::format("'consent_changed':{{'id':'{}','allowed':{}}}", id, dice_.Chance(0.5));
    }
    if (kind > 0.99) body = fmt::format("'profile_deleted':{{'id':'{}'}}", id);
    if (kind > 0.97) witness_.withheld.insert(id);
    if (kind > 0.99) erased_.insert(id);

    // Some are late. No two have the same time, so that a file gives the same facts.
    ++events_;
    const Time time = Time(days(10'000 + events_ - (dice_.Chance(0.1) ? dice_.Below(20) : 0))) +
                      Duration(events_);
    std::string json = fmt::format("{{'time':'{}',{}}}", FormatTime(time), body);
    if (kind > 0.99) json = fmt::format("{{{}}}", body);  // so that no creation is later
    std::ranges::replace(json, '\'', '"');
    const std::uint32_t partition = dice_.Below(kafka_.input.size());
    if (body == "'bad':1") bad_.emplace(partition, kafka_.input[partition].size());
    kafka_.input[partition].push_back(json);
    if (dice_.Chance(0.2))
      kafka_.input[partition].resize(kafka_.input[partition].size() + dice_.Between(1, 3));
  }

  // What operators, schedulers and hardware do.
  void Meddle() {
    const double what = dice_.Uniform();
    if (what < 0.08) return static_cast<void>(kafka_.input.emplace_back());
    if (what < 0.16) {  // a rollout to another number of shards, during which old replicas run on
      options_.engine.shard.count = dice_.Between(1, 3);
      for (Process& process : processes_) Abandon(process);
      return;
    }
    if (processes_.empty()) return;
    const auto process = std::next(processes_.begin(), dice_.Below(processes_.size()));
    if (what < 0.4) return Abandon(*process);
    if (what < 0.55) backups_.push_back(*process->disk);
    if (what > 0.85) {
      *process->disk = backups_.empty() || dice_.Chance(0.5) ? MemoryDisk() : dice_.Pick(backups_);
    }
    Kill(process);
  }

  void Abandon(Process& process) {
    if (!std::exchange(process.stray, true)) {
      disks_[process.index] = std::make_shared<MemoryDisk>(*process.disk);
    }
  }

  void Kill(std::list<Process>::iterator process) {
    process->disk->Crash(dice_);
    processes_.erase(process);
  }

  absl::Status StartMissing() {
    for (std::uint32_t index = 0; index < options_.engine.shard.count; ++index) {
      if (std::ranges::any_of(processes_, [&](const Process& process) {
            return process.index == index && !process.stray;
          })) {
        continue;
      }
      if (!disks_[index]) disks_[index] = std::make_shared<MemoryDisk>();
      Process& process = processes_.emplace_back(
          Process{index, false, disks_[index], kafka_.Connect(index), nullptr});
      options_.engine.shard.index = index;
      process.replica =
          std::make_unique<Replica>(options_, *process.broker, *process.disk, executor_, clock_);
      KITH_RETURN_IF_ERROR(process.replica->Load());
    }
    return absl::OkStatus();
  }

  absl::Status Tick() {
    clock_ += std::chrono::milliseconds(dice_.Below(400));
    KITH_RETURN_IF_ERROR(StartMissing());
    for (auto process = processes_.begin(); process != processes_.end();) {
      const auto current = process++;
      const absl::Status status =
          dice_.Chance(0.8) ? current->replica->Turn(clock_).status() : absl::OkStatus();
      if (MessageOf(status).contains("now starts at offset")) {
        *current->disk = last_backup_.value();
      } else if (!status.ok() && !absl::IsCancelled(status) &&
                 !MessageOf(status).starts_with("fenced")) {
        return status;
      }
      if (!status.ok()) Kill(current);
      if (dice_.Chance(0.7)) kafka_.FinishATransaction();
    }
    executor_.RunSome(dice_);
    for (; seen_ < kafka_.committed.size(); ++seen_) {
      KITH_RETURN_IF_ERROR(witness_.See(kafka_.committed[seen_]));
    }
    return absl::OkStatus();
  }

  // Until all are ready and have begun their last fit, and have been silent for longer than any
  // hold, purge or refit waits.
  absl::Status ComeToRest() {
    Time last_heard = clock_;
    for (int tick = 0; tick < 5'000; ++tick) {
      const std::size_t seen = seen_;
      KITH_RETURN_IF_ERROR(Tick());
      const bool ready = std::ranges::all_of(processes_, [](const Process& process) {
        const Engine& engine = process.replica->engine();
        return process.replica->ready() &&
               (!process.replica->live() || !engine.WantsFits() || engine.drift() == 0);
      });
      if (!ready || seen != seen_ || !executor_.idle()) last_heard = clock_;
      if (clock_ - last_heard > 15s) return absl::OkStatus();
    }
    return Failure("the replicas never come to rest");
  }

  absl::Status CheckTheEnd() {
    if (witness_.rejections != bad_) {
      return Failure("{} rejections for {} bad records", witness_.rejections.size(), bad_.size());
    }
    for (const std::string& id : erased_) {
      for (const auto& [place, bytes] : witness_.live) {
        if (bytes.find(id) != std::string::npos) {
          return Failure("{} of {} names the erased {}", NameOf(place.first), place.second, id);
        }
      }
      for (const Process& process : processes_) {
        if (process.disk->Holds(id)) return Failure("a disk holds the erased {}", id);
      }
    }
    if (witness_.waits.size() >
        static_cast<std::size_t>(std::ranges::count_if(
            witness_.waits, [](const std::string& key) { return key.contains("patterns"); }))) {
      return Failure("a hold has not ended");
    }
    Engine engine(WholeGraph(), clock_);
    const Live batch = Summary(InOneBatch(engine));
    const Live live = Summary(witness_.live);
    if (live == batch) return absl::OkStatus();
    if (options_.engine.margin == 0) return Failure("the verdicts differ from those of one batch");
    if (!std::ranges::equal(live | std::views::keys, batch | std::views::keys)) {
      return Failure("the keys differ from those of one batch");
    }
    for (const auto& [place, subject] : live) {
      if (subject == batch.at(place) || IsWithinMargin(engine, place, subject)) continue;
      return Failure("{} of {} is past the margin", NameOf(place.first), place.second);
    }
    return absl::OkStatus();
  }

  // Of a published verdict that is not the one of `engine`, which has no past.
  bool IsWithinMargin(const Engine& engine, const std::pair<Topic, std::string>& place,
                      const std::string& subject) const {
    const Names& names = engine.state().names();
    const ProfileId id = names.Find(place.second);
    const double margin = options_.engine.margin;
    if (place.first == Topic::kPatterns) {
      Pattern pattern{};
      return v1::PatternVerdict::Pattern_Parse(subject, &pattern) &&
             StillFits(pattern, CircleShape::Of(engine.state().graph().circle(id)), margin) &&
             !witness_.waits.empty();
    }
    if (place.first == Topic::kPartners) {
      // The margin can keep one of the best two, or keep a new partner just below the bar.
      const Ranking& ranking = engine.partners()->rankings()[id];
      if (!subject.empty()) return ranking.Find(names.Find(subject)) != nullptr;
      return (*engine.partners())[id]->probability.value_or(1) < 0.9 + 0.1 * margin;
    }
    // A regrouping is held back by its mean over many pairs, which no one profile shows.
    return place.first == Topic::kHouseholds;
  }

  EngineOptions WholeGraph() const {
    EngineOptions options = options_.engine;
    options.shard = {};
    return options;
  }

  using Live = std::map<std::pair<Topic, std::string>, std::string>;

  Live InOneBatch(Engine& engine) const {
    EventDecoder decoder;
    for (const auto& log : kafka_.input) {
      for (const std::string& json : log) {
        if (const auto event = decoder.FromJson(json); event.ok()) engine.Apply(*event);
      }
    }
    engine.Step(clock_);
    engine.Resume({}, clock_);
    Refit(engine);
    Live live;
    for (const Output& output : engine.Publish({.announce = false})) {
      live[{output.topic, output.key}] = output.value->SerializeAsString();
    }
    return live;
  }

  // Without reasons and probabilities, and with each household named by its first member.
  static Live Summary(Live live) {
    std::map<std::string, std::string> first_members;
    for (auto& [place, value] : live) {
      value = SubjectOf(place.first, value);
      if (place.first == Topic::kHouseholds) {
        value = first_members.try_emplace(value, place.second).first->second;
      }
    }
    return live;
  }

  Dice dice_;
  FakeKafka kafka_;
  ReplicaOptions options_;
  Time clock_ = Time(1'800'000'000s);
  std::map<std::uint32_t, std::shared_ptr<MemoryDisk>> disks_;
  std::vector<MemoryDisk> backups_;
  std::optional<MemoryDisk> last_backup_;
  FakeExecutor executor_;
  std::list<Process> processes_;
  Witness witness_;
  std::size_t seen_ = 0;
  int events_ = 0;
  std::multiset<std::pair<int, std::int64_t>> bad_;
  std::set<std::string> erased_;
};

TEST(Protocol, KeepsThePromiseThroughAnyCrash) {
  SetLogStyle(LogStyle::kSilent);
  const char* const one = std::getenv("KITH_SEED");
  const std::uint64_t first = one ? std::strtoull(one, nullptr, 10) : 0;
  const char* const many = std::getenv("KITH_HISTORIES");
  const std::uint64_t count = one ? 1 : many ? std::strtoull(many, nullptr, 10) : kHistories;
  std::map<int, int> histories_by_kind;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    History history(seed, Flaw::kNone);
    ASSERT_EQ(history.Run(), absl::OkStatus()) << "replay it with KITH_SEED=" << seed;
    for (const int kind : history.witness().kinds) ++histories_by_kind[kind];
  }
  for (int kind = 1; !one && kind <= v1::Change::Kind_MAX; ++kind) {
    EXPECT_GT(histories_by_kind[kind], count / 200)
        << "too few histories have " << v1::Change::Kind_Name(kind);
  }
}

TEST(Protocol, AllShardsEndOnOneLearnedModelThroughAnyCrash) {
  SetLogStyle(LogStyle::kSilent);
  std::size_t models = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    History history(seed, Flaw::kNone);
    ASSERT_EQ(history.Learn(), absl::OkStatus()) << "seed " << seed;
    models += history.witness().models;
  }
  EXPECT_GT(models, 12);
}

TEST(Protocol, FailsWithoutTheFenceOrTheReadBack) {
  SetLogStyle(LogStyle::kSilent);
  for (const Flaw flaw : {Flaw::kNoFencing, Flaw::kNoReadBack}) {
    int failures = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      failures += History(seed, flaw).Run().ok() ? 0 : 1;
    }
    EXPECT_GT(failures, 10);
  }
}

}  // namespace
}  // namespace kith
