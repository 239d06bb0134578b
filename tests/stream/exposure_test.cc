// A made-up database feeds replicas through lagging partitions, crashes, lost disks and shards.
// Nobody may be exposed, and nobody erased who was not deleted. KITH_SEED=N replays one history.
#include <cstdlib>
#include <deque>
#include <set>

#include <gmock/gmock.h>

#include "base/log.h"
#include "stream/service/replica.h"
#include "tests/support/fake_executor.h"
#include "tests/support/fake_kafka.h"
#include "tests/support/memory_disk.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr int kHistories = 150, kPeople = 10, kPartitions = 3;
constexpr Duration kHold = 3s;

enum class Source : std::uint8_t { kOwnEvents, kPostgres, kMysql };

std::string Name(int person) { return fmt::format("person-{}", person); }

// What one record tells of a person. The greatest `order` is the latest.
struct Told {
  int order = 0, person = -1;
  std::optional<bool> exists{}, minor{}, consents{};
};

struct Entry {
  std::string key;
  std::optional<std::string> value;
  Told told;
  Time arrives{};
};

using Logs = std::map<Partition, std::vector<Entry>>;

// FakeKafka's transactions, with an input of keyed records on several topics.
class Connection final : public Broker {
 public:
  Connection(std::unique_ptr<Broker> outputs, const Logs& logs, Dice& dice)
      : outputs_(std::move(outputs)), logs_(logs), dice_(dice) {}

  absl::StatusOr<Cluster> Prepare() override { return outputs_->Prepare(); }
  absl::Status Fence(std::uint32_t shard) override { return outputs_->Fence(shard); }
  absl::Status ReadBack(std::span<const Topic> topics, VisitOutput visit) override {
    return outputs_->ReadBack(topics, visit);
  }
  std::future<absl::Status> Commit(std::vector<Output> outputs) override {
    return outputs_->Commit(std::move(outputs));
  }
  std::optional<std::string> TakeModel() override { return outputs_->TakeModel(); }
  void ReportLag(const Offsets& /*offsets*/) override {}

  absl::StatusOr<Extents> DescribeInput() override {
    Extents extents;
    for (const auto& [partition, log] : logs_) extents[partition] = {0, std::ssize(log)};
    return extents;
  }
  std::future<absl::StatusOr<Extents>> LookAtInput() override {
    std::promise<absl::StatusOr<Extents>> answer;
    answer.set_value(DescribeInput());
    return answer.get_future();
  }
  bool TakeFreeze() override { return false; }
  absl::Status Assign(const Offsets& starts) override {
    next_ = starts;
    return absl::OkStatus();
  }
  absl::Status Poll(Duration /*wait*/, std::size_t /*most*/, Visit visit) override {
    if (dice_.Chance(0.03))
      stalled_ = dice_.Below(2 * next_.size());  // for far longer than the hold
    for (std::size_t place = 0; auto& [partition, next] : next_) {
      const std::vector<Entry>& log = logs_.at(partition);
      for (int count = place == stalled_ ? 0 : dice_.Between(0, 8);
           count > 0 && next < std::ssize(log); --count, ++next) {
        const Entry& entry = log[next];
        KITH_RETURN_IF_ERROR(
            visit({place, next, false, Nanos(entry.arrives) / 1'000'000, entry.key, entry.value}));
      }
      if (next == std::ssize(log)) KITH_RETURN_IF_ERROR(visit({place, next, true}));
      ++place;
    }
    return absl::OkStatus();
  }

 private:
  std::unique_ptr<Broker> outputs_;
  const Logs& logs_;
  Dice& dice_;
  Offsets next_;
  std::size_t stalled_ = 99;
};

class Database {
 public:
  struct Person {
    bool exists = false, minor = false, consents = true;
    int region = 0;  // a part of the key
    std::optional<Time> deleted_at{};
  };

  Database(Source source, Dice& dice) : source_(source), dice_(dice) {
    for (const char* topic : {"users", "friends"}) {
      for (int index = 0; index < kPartitions; ++index) logs[{topic, index}];
    }
  }

  // One transaction.
  void Act(Time clock) {
    clock_ = clock;
    began_ = source_ == Source::kMysql
                 ? std::chrono::floor<std::chrono::seconds>(clock - dice_.Below(3) * 1s)
                 : clock;
    const int id = dice_.Between(0, kPeople - 1);
    Person& person = people[id];
    const double what = dice_.Uniform();
    if (!person.exists) {
      if (person.deleted_at && clock < *person.deleted_at + 3 * kHold) return;
      person = {true, dice_.Chance(0.2), dice_.Chance(0.8), person.region, person.deleted_at};
      WriteUser('c', id);
    } else if (what < 0.6) {
      // The first two know many people, so that they often stand out for each other.
      const int other = dice_.Between(0, dice_.Chance(0.8) ? 1 : kPeople - 1);
      if (other == id || !people[other].exists) return;
      const std::pair<int, int> pair = std::minmax(id, other);
      if (friends.contains(pair)) WriteFriendship('d', pair);
      if (what < 0.55) WriteFriendship('c', pair);
    } else if (what < 0.8) {
      person.consents = dice_.Chance(0.7);
      person.minor ^= dice_.Chance(0.2);
      WriteUser('u', id);
    } else if (what < 0.95 && source_ != Source::kOwnEvents) {
      WriteUser('d', id);
      ++person.region;
      WriteUser('c', id);
    } else if (what > 0.95) {
      for (const auto& [pair, row] : std::map(friends)) {
        if (pair.first == id || pair.second == id) WriteFriendship('d', pair);
      }
      person.exists = false;
      person.deleted_at = clock;
      WriteUser('d', id);
    }
  }

  // A record takes a while to reach its partition, but less than the hold.
  void Deliver(Time clock) {
    for (auto& [partition, queue] : in_flight_) {
      for (; !queue.empty() && queue.front().arrives <= clock; queue.pop_front())
        logs[partition].push_back(queue.front());
    }
  }

  Logs logs;
  std::array<Person, kPeople> people;
  std::map<std::pair<int, int>, int> friends;  // to the row's own key

 private:
  void WriteUser(char op, int id) {
    const Person& person = people[id];
    const Told told = op == 'd' ? Told{++order_, id, false}
                                : Told{++order_, id, true, person.minor, person.consents};
    const int age = person.minor ? 15 : 40;
    if (source_ != Source::kOwnEvents) {
      return WriteRow("users", person.region, op,
                      fmt::format("{{'id':'{}','region':{}}}", Name(id), person.region),
                      fmt::format("{{'id':'{}','age':{},'ok':{},'home':{}}}", Name(id), age,
                                  person.consents, id / 2),
                      told);
    }
    if (op == 'd')
      return WriteEvent(fmt::format("'profile_deleted':{{'id':'{}'}}", Name(id)), told);
    WriteEvent(
        fmt::format("'profile_created':{{'id':'{}','attributes':{{'age':{}}}}}", Name(id), age),
        {order_, id, true, person.minor});
    WriteEvent(
        fmt::format("'consent_changed':{{'id':'{}','allowed':{}}}", Name(id), person.consents),
        {++order_, id, {}, {}, person.consents});
    WriteEvent(fmt::format("'household_declared':{{'id':'{}','household':'{}'}}", Name(id), id / 2),
               {++order_});
    WriteEvent(fmt::format("'profile_created':{{'id':'{}','attributes':{{'town':'x'}}}}", Name(id)),
               {++order_, id, true});
  }

  void WriteFriendship(char op, std::pair<int, int> pair) {
    const int key = op == 'd' ? friends.extract(pair).mapped() : friends[pair] = order_;
    const std::string row =
        fmt::format("{{'a':'{}','b':'{}'}}", Name(pair.first), Name(pair.second));
    if (source_ != Source::kOwnEvents)
      return WriteRow("friends", key, op, fmt::format("{{'n':{}}}", key), row, {++order_});
    WriteEvent(fmt::format("'friendship_{}':{}", op == 'd' ? "removed" : "created", row),
               {++order_});
  }

  void WriteEvent(const std::string& body, const Told& told) {
    Send({"users", dice_.Between(0, kPartitions - 1)},
         {"", fmt::format("{{'time':'{}',{}}}", FormatTime(clock_ + Duration(told.order)), body),
          told});
  }

  void WriteRow(const std::string& topic, int hash, char op, const std::string& key,
                const std::string& row, const Told& told) {
    const std::string place = source_ == Source::kPostgres
                                  ? fmt::format("'lsn':{}", 100 * told.order)
                                  : fmt::format("'file':'log.{:06}','pos':{},'row':0",
                                                told.order / 20 + 1, 100 * (told.order % 20));
    const Partition partition{topic, hash % kPartitions};
    Send(partition,
         {key,
          fmt::format("{{'op':'{}','{}':{},'source':{{'ts_ms':{},{}}}}}", op,
                      op == 'd' ? "before" : "after", row, Nanos(began_) / 1'000'000, place),
          told});
    if (op == 'd') Send(partition, {key, std::nullopt, {}});
  }

  void Send(const Partition& partition, Entry entry) {
    std::ranges::replace(entry.key, '\'', '"');
    if (entry.value) std::ranges::replace(*entry.value, '\'', '"');
    entry.arrives = clock_ + dice_.Below(1500) * 1ms;
    in_flight_[partition].push_back(std::move(entry));
  }

  Source source_;
  Dice& dice_;
  Time clock_, began_;
  int order_ = 0;
  std::map<Partition, std::deque<Entry>> in_flight_;
};

class History {
 public:
  explicit History(std::uint64_t seed)
      : dice_(seed),
        source_(static_cast<Source>(seed % 3)),
        kafka_(dice_, FakeKafka::Flaw::kNone),
        database_(source_, dice_) {
    options_.engine = {.spectrum = false, .hold = kHold};
    options_.engine.shard.count = dice_.Between(1, 2);
    options_.input.hold = kHold;
    options_.purge_interval = 2s;
    options_.stopwatch = FakeStopwatch(dice_, dice_.Pick(std::array{0, 6000}));
    if (source_ != Source::kOwnEvents) {
      EXPECT_TRUE(options_.input.mappings
                      .Add("users:id=id,age=age,consent=ok,household=home\nfriends:a=a,b=b")
                      .ok());
    }
    processes_.resize(options_.engine.shard.count);
  }

  absl::Status Run() {
    kafka_.fault_rate = dice_.Pick(std::array{0.0, 0.02});
    for (int count = dice_.Between(0, 100); count > 0; --count) database_.Act(clock_ += 100ms);
    for (int tick = 0; tick < 500; ++tick) {
      if (dice_.Chance(0.5)) database_.Act(clock_);
      if (dice_.Chance(0.01)) Kill(processes_[dice_.Below(processes_.size())], dice_.Chance(0.4));
      KITH_RETURN_IF_ERROR(Tick());
    }
    kafka_.fault_rate = 0;
    for (int rested = 0; rested < 100;) {
      KITH_RETURN_IF_ERROR(Tick());
      const bool idle = std::ranges::all_of(processes_, [&](const Process& process) {
        return process.replica && process.replica->live() &&
               process.replica->Examine(clock_).lag == 0;
      });
      rested = idle ? rested + 1 : 0;
    }
    for (const Process& process : processes_)
      KITH_RETURN_IF_ERROR(CheckFacts(process.replica->engine().state()));
    Offsets ends;
    for (const auto& [partition, log] : database_.logs) ends[partition] = std::ssize(log);
    for (const auto& [place, record] : live_) KITH_RETURN_IF_ERROR(CheckRecord(record, ends));
    return absl::OkStatus();
  }

  int named() const { return named_; }

 private:
  struct Process {
    std::unique_ptr<MemoryDisk> disk = std::make_unique<MemoryDisk>();
    std::unique_ptr<Broker> broker;
    std::unique_ptr<Replica> replica;
  };

  void Kill(Process& process, bool loses_disk) {
    process.replica.reset();
    process.disk->Crash(dice_);
    if (loses_disk) *process.disk = {};
  }

  absl::Status Tick() {
    database_.Deliver(clock_ += dice_.Between(1, 400) * 1ms);
    for (std::uint32_t index = 0; Process& process : processes_) {
      options_.engine.shard.index = index++;
      if (!process.replica) {
        process.broker =
            std::make_unique<Connection>(kafka_.Connect(index - 1), database_.logs, dice_);
        process.replica =
            std::make_unique<Replica>(options_, *process.broker, *process.disk, executor_, clock_);
        KITH_RETURN_IF_ERROR(process.replica->Load());
      }
      const absl::Status status = process.replica->Turn(clock_).status();
      KITH_RETURN_IF_ERROR(CheckErasures(process.replica->engine().state().facts()));
      if (!status.ok() && !absl::IsCancelled(status)) return status;
      if (!status.ok()) Kill(process, false);
      kafka_.FinishATransaction();
      executor_.RunSome(dice_);
    }
    for (; seen_ < kafka_.committed.size(); ++seen_)
      KITH_RETURN_IF_ERROR(See(kafka_.committed[seen_]));
    return absl::OkStatus();
  }

  absl::Status See(const std::vector<Record>& transaction) {
    v1::Progress progress;
    progress.ParseFromString(*transaction.back().value);
    Offsets floor;
    for (const v1::Position& position : progress.shard().floor())
      floor[{position.topic(), position.partition()}] = position.offset();
    for (const Record& record : transaction) {
      if (record.topic == Topic::kRejected)
        return Failure("a record was rejected: {}", *record.value);
      if (record.topic != Topic::kChanges) live_[{record.topic, record.key}] = record;
      KITH_RETURN_IF_ERROR(CheckRecord(record, floor));
    }
    return absl::OkStatus();
  }

  // Against what the input before the floor says.
  absl::Status CheckRecord(const Record& record, const Offsets& floor) {
    if (!record.value) return absl::OkStatus();
    bool of_partners = record.topic == Topic::kPartners;
    if (v1::Change change;
        record.topic == Topic::kChanges && change.ParseFromString(*record.value)) {
      of_partners = change.before().starts_with("person") || change.after().starts_with("person");
    }
    for (int id = 0; id < kPeople; ++id) {
      if (record.value->find(Name(id)) == std::string::npos) continue;
      named_ += record.topic == Topic::kPartners && record.key != Name(id) ? 1 : 0;
      const Told known = Latest(id, floor);
      const bool unarrived = source_ != Source::kOwnEvents && !known.exists;
      if (unarrived || known.exists == false || known.consents == false ||
          (of_partners && known.minor == true)) {
        return Failure("{} of {} names {}", NameOf(record.topic), record.key, Name(id));
      }
    }
    return absl::OkStatus();
  }

  Told Latest(int person, const Offsets& floor) const {
    std::map<int, const Told*> in_order;
    for (const auto& [partition, end] : floor) {
      for (const Entry& entry : std::span(database_.logs.at(partition)).first(end)) {
        if (entry.told.person == person) in_order[entry.told.order] = &entry.told;
      }
    }
    Told latest;
    for (const auto& [order, told] : in_order) {
      if (told->exists == false) latest = {};
      for (const auto field : {&Told::exists, &Told::minor, &Told::consents}) {
        if (told->*field) latest.*field = told->*field;
      }
    }
    return latest;
  }

  absl::Status CheckErasures(const Facts& facts) const {
    for (int id = 0; id < kPeople; ++id) {
      const ProfileId number =
          std::min(facts.names().Find(Name(id)), facts.names().FindBarred(Name(id)));
      const std::optional<Time> erased = facts.profile(number).erased_at;
      const std::optional<Time> deleted = database_.people[id].deleted_at;
      if (erased && (!deleted || *erased > *deleted + 1ms))
        return Failure("{} is erased, and was not deleted", Name(id));
    }
    return absl::OkStatus();
  }

  absl::Status CheckFacts(const State& state) const {
    std::set<std::pair<int, int>> friends;
    for (int id = 0; id < kPeople; ++id) {
      const Database::Person& person = database_.people[id];
      const ProfileId number = state.names().Find(Name(id));
      if (person.exists != (number != kNobody))
        return Failure("{} should{} exist", Name(id), person.exists ? "" : " not");
      if (!person.exists) continue;
      if (person.minor != state.facts().IsMinor(number) ||
          person.consents != state.facts().Consents(number)) {
        return Failure("the age or the consent of {} is not the table's", Name(id));
      }
      for (const Friend& other : state.graph().lists()[number])
        friends.insert(std::minmax<int>({id, state.names()[other.id].back() - '0'}));
    }
    for (const auto& [pair, row] : database_.friends) {
      if (friends.erase(pair) == 0)
        return Failure("{} and {} should be friends", pair.first, pair.second);
    }
    if (friends.empty()) return absl::OkStatus();
    return Failure("{} and {} should not be friends", friends.begin()->first,
                   friends.begin()->second);
  }

  Dice dice_;
  Source source_;
  FakeKafka kafka_;
  Database database_;
  ReplicaOptions options_;
  Time clock_ = Time(1'800'000'000s);
  FakeExecutor executor_;
  std::vector<Process> processes_;
  std::map<std::pair<Topic, std::string>, Record> live_;
  std::size_t seen_ = 0;
  int named_ = 0;
};

TEST(Exposure, NobodyIsNamedOrErasedAgainstWhatIsKnown) {
  SetLogStyle(LogStyle::kSilent);
  const char* const one = std::getenv("KITH_SEED");
  const char* const many = std::getenv("KITH_HISTORIES");
  const std::uint64_t first = one ? std::strtoull(one, nullptr, 10) : 0;
  const std::uint64_t count = one ? 1 : many ? std::strtoull(many, nullptr, 10) : kHistories;
  std::uint64_t with_names = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    History history(seed);
    ASSERT_EQ(history.Run(), absl::OkStatus()) << "replay it with KITH_SEED=" << seed;
    with_names += history.named() > 0 ? 1 : 0;
  }
  EXPECT_GE(with_names, count / 5) << "too few histories name anybody";
}

}  // namespace
}  // namespace kith
