#include <algorithm>

#include "base/executor.h"
#include "base/log.h"
#include "stream/codec/encoder.h"
#include "stream/kafka/admin.h"
#include "stream/kafka/consumer.h"
#include "stream/kafka/freeze_detector.h"
#include "stream/kafka/kafka.h"
#include "stream/kafka/producer.h"

namespace kith {
namespace {

using std::chrono::days;
using std::chrono::milliseconds;

constexpr int kInputFetchWaitMs = 100;
constexpr int kReadBackFetchWaitMs = 5;
constexpr Duration kPatience = std::chrono::seconds(3);
// A service that restarts often must still get round to closing segments.
constexpr Duration kLongestFirstRoll = std::chrono::minutes(10);
constexpr int kRollsPerLag = 24;

std::string InMilliseconds(milliseconds duration) { return std::to_string(duration.count()); }

class KafkaBroker final : public Broker {
 public:
  KafkaBroker(KafkaSettings kafka, TopicSettings topics, std::unique_ptr<Client> admin,
              Consumer input)
      : kafka_(std::move(kafka)),
        topics_(std::move(topics)),
        admin_(std::move(admin)),
        input_(std::make_shared<Consumer>(std::move(input))) {
    for (const Topic topic : kAllTopics) names_.push_back(kafka_.prefix + "." + NameOf(topic));
    inputs_ = topics_.inputs.empty() ? std::vector{kafka_.prefix + ".events"} : topics_.inputs;
  }

  absl::StatusOr<Cluster> Prepare() override {
    std::vector<std::string> wanted = names_;
    wanted.insert(wanted.end(), inputs_.begin(), inputs_.end());
    const auto existing = admin_->Topics(wanted, reached_ ? kPatience : kFirstContact);
    // An address that has never answered is likelier wrong than down.
    if (!reached_ && absl::IsUnavailable(existing.status())) {
      return Failure("{}", MessageOf(existing.status()));
    }
    KITH_RETURN_IF_ERROR(existing.status());
    reached_ = true;
    KITH_RETURN_IF_ERROR(CheckExisting(*existing));

    std::vector<TopicPlan> plans;
    for (const Topic topic : kAllTopics) plans.push_back(PlanOf(topic));
    if (topics_.inputs.empty()) plans.push_back(EventsTopic(inputs_.front()));
    KITH_ASSIGN_OR_RETURN(partitions_, EnsureTopics(*admin_, plans));
    if (topics_.shard == 0) KITH_RETURN_IF_ERROR(PlanRolls());
    Cluster cluster;
    KITH_ASSIGN_OR_RETURN(cluster.id, admin_->ClusterId());
    for (const Topic topic : kAllTopics) cluster.partitions[topic] = partitions_[Name(topic)];
    return cluster;
  }

  absl::Status Fence(std::uint32_t shard) override {
    if (shard == topics_.shard && writer_) executor_->Discard(std::move(writer_));
    KITH_ASSIGN_OR_RETURN(Producer producer,
                          Producer::Create(kafka_, fmt::format("{}-{}", kafka_.prefix, shard)));
    if (shard == topics_.shard) writer_ = std::make_shared<Producer>(std::move(producer));
    return absl::OkStatus();
  }

  absl::Status ReadBack(std::span<const Topic> topics, VisitOutput visit) override {
    std::map<std::string, std::int32_t> wanted;
    for (const Topic topic : topics) wanted[Name(topic)] = partitions_[Name(topic)];
    KITH_ASSIGN_OR_RETURN(const Extents extents, admin_->ExtentsOf(wanted));
    KITH_ASSIGN_OR_RETURN(Consumer reader,
                          Consumer::Create(kafka_, Group(kafka_, topics_), kReadBackFetchWaitMs));
    return reader.ReadAll(extents, [&](const Fetched& record) {
      const auto name = std::ranges::find(names_, reader.partition(record.partition).topic);
      return visit(kAllTopics[name - names_.begin()], record.key.value_or(""), record.value);
    });
  }

  std::future<absl::Status> Commit(std::vector<Output> outputs) override {
    std::map<std::string, std::int32_t> due;
    for (auto& [topic, roll] : rolls_) {
      if (roll.next > WallClock()) continue;
      roll.next = WallClock() + roll.interval;
      due[topic] = partitions_[topic];
    }
    return executor_->Start([this, writer = writer_, outputs = std::move(outputs), due] mutable {
      KITH_RETURN_IF_ERROR(Transact(*writer, std::move(outputs)));
      return due.empty() ? absl::OkStatus() : RollSegments(*writer, due);
    });
  }

  bool WantsCommit() const override {
    return std::ranges::any_of(rolls_,
                               [](const auto& roll) { return roll.second.next <= WallClock(); });
  }

  absl::StatusOr<std::map<std::string, Duration>> CompactedInputs() override {
    std::map<std::string, Duration> compacted;
    const auto cleanups = DescribeCleanup(*admin_, inputs_);
    if (absl::IsFailedPrecondition(cleanups.status())) {
      Warn("{}; taking the input as not compacted", MessageOf(cleanups.status()));
      return compacted;
    }
    KITH_RETURN_IF_ERROR(cleanups.status());
    for (const auto& [topic, cleanup] : *cleanups) {
      if (cleanup.compacts()) compacted[topic] = cleanup.tombstone_life;
    }
    return compacted;
  }

  absl::StatusOr<Extents> DescribeInput() override {
    KITH_ASSIGN_OR_RETURN(const auto topics, admin_->Topics(inputs_, kPatience));
    for (const std::string& input : inputs_) {
      if (!topics.contains(input))
        return Failure("the input topic {} has been deleted, or an ACL now hides it", input);
    }
    return admin_->ExtentsOf(topics);
  }

  std::future<absl::StatusOr<Extents>> LookAtInput() override {
    return executor_->Start([this] { return DescribeInput(); });
  }
  bool TakeFreeze() override { return freezes_.TakeFreeze(); }

  absl::Status Assign(const Offsets& starts) override {
    freezes_.TakeFreeze();  // the new consumer compares the last records
    // A new consumer, since one that is reassigned may still hand out what it had fetched.
    if (std::exchange(assigned_, true)) {
      KITH_RETURN_IF_ERROR(ConnectNextInput());
      // Destroying one waits for its brokers, and they may be what is in trouble.
      executor_->Discard(std::exchange(input_, std::move(next_input_)));
    }
    models_place_ = starts.size();
    KITH_RETURN_IF_ERROR(input_->Assign(starts, Partition{Name(Topic::kModels)}));
    FindLeaders(input_);
    return absl::OkStatus();
  }

  absl::Status Poll(Duration wait, std::size_t most, Visit visit) override {
    // A pause mostly ends with a new consumer, which can use the time to find a broker that is
    // well.
    if (most == 0) KITH_RETURN_IF_ERROR(ConnectNextInput());
    if (most > 0 && next_input_) executor_->Discard(std::move(next_input_));
    return input_->Poll(wait, most, [&](const Fetched& record) {
      // A freeze mostly falls inside the wait, and this may then be a record of another log.
      if (freezes_.TakeFreeze()) return Unavailable("the process has stood still");
      if (record.partition != models_place_) return visit(record);
      if (!record.at_end) model_ = record.value;
      return absl::OkStatus();
    });
  }
  std::optional<std::string> TakeModel() override { return std::exchange(model_, std::nullopt); }
  void ReportLag(const Offsets& offsets) override { input_->Report(offsets); }

  static std::string Group(const KafkaSettings& kafka, const TopicSettings& topics) {
    return fmt::format("{}-{}", kafka.prefix, topics.shard);
  }

 private:
  const std::string& Name(Topic topic) const { return names_[static_cast<std::size_t>(topic)]; }

  absl::Status ConnectNextInput() {
    if (next_input_) return absl::OkStatus();
    KITH_ASSIGN_OR_RETURN(Consumer next,
                          Consumer::Create(kafka_, Group(kafka_, topics_), kInputFetchWaitMs));
    FindLeaders(next_input_ = std::make_shared<Consumer>(std::move(next)));
    return absl::OkStatus();
  }

  void FindLeaders(const std::shared_ptr<Consumer>& consumer) {
    executor_->Run([consumer] { consumer->FindLeaders(); }, Executor::Priority::kNormal);
  }

  TopicPlan PlanOf(Topic topic) const {
    if (!IsCompacted(topic)) {
      return {.name = Name(topic),
              .config = {{"retention.ms", InMilliseconds(days(30))},
                         {"segment.ms", InMilliseconds(days(1))}}};
    }
    // Without a limit on the lag, an erased profile's old records could stay for ever.
    TopicPlan plan{
        Name(topic),
        IsInternal(topic) ? 1 : -1,
        {{"cleanup.policy", "compact"}, {"max.compaction.lag.ms", InMilliseconds(days(1))}}};
    // Each commit adds to it, and each recovery reads all that has not been compacted.
    if (topic == Topic::kProgress)
      plan.config.emplace_back("segment.ms", InMilliseconds(std::chrono::minutes(10)));
    return plan;
  }

  // Creates nothing, so that a mistake leaves no topic behind.
  absl::Status CheckExisting(const std::map<std::string, std::int32_t>& existing) {
    for (const std::string& input : topics_.inputs) {
      if (!existing.contains(input))
        return Failure("the input topic {} does not exist, or no ACL lets Kith read it", input);
    }
    std::vector<std::string> compacted;
    std::optional<std::string> missing;
    for (const Topic topic : kAllTopics) {
      if (!IsCompacted(topic)) continue;
      if (existing.contains(Name(topic))) {
        compacted.push_back(Name(topic));
      } else if (topic != Topic::kModels) {  // a model can be learned again
        missing = Name(topic);
      }
    }
    if (compacted.empty()) return absl::OkStatus();
    KITH_ASSIGN_OR_RETURN(const auto cleanups, DescribeCleanup(*admin_, compacted));
    for (const auto& [topic, cleanup] : cleanups) {
      if (cleanup.policy != "compact") {
        return Failure("{} has cleanup.policy={}, and would lose verdicts. Set it to compact",
                       topic, cleanup.policy);
      }
    }
    const auto progress = existing.find(Name(Topic::kProgress));
    if (!missing || progress == existing.end()) return absl::OkStatus();
    KITH_ASSIGN_OR_RETURN(const Extents extents, admin_->ExtentsOf({*progress}));
    if (extents.begin()->second.end == 0) return absl::OkStatus();
    return Failure(
        "the topic {} was deleted, and with it the memory of what was published. A new --prefix "
        "starts afresh",
        *missing);
  }

  absl::Status PlanRolls() {
    std::vector<std::string> names;
    for (const Topic topic : kVerdictTopics) names.push_back(Name(topic));
    KITH_ASSIGN_OR_RETURN(const auto cleanups, DescribeCleanup(*admin_, names));
    for (const auto& [topic, cleanup] : cleanups) {
      if (!cleanup.longest_lag) continue;
      const Duration interval =
          std::max<Duration>(*cleanup.longest_lag / kRollsPerLag, std::chrono::seconds(1));
      rolls_.try_emplace(topic,
                         Roll{interval, WallClock() + std::min(interval, kLongestFirstRoll)});
    }
    return absl::OkStatus();
  }

  // The broker never compacts a partition's last segment, and closes that only when a record is
  // appended. An aborted record does so, unseen.
  static absl::Status RollSegments(Producer& writer,
                                   const std::map<std::string, std::int32_t>& topics) {
    KITH_RETURN_IF_ERROR(writer.Begin());
    for (const auto& [topic, partitions] : topics) {
      for (std::int32_t partition = 0; partition < partitions; ++partition) {
        KITH_RETURN_IF_ERROR(writer.Send(topic, " ", std::nullopt, partition));  // which is no id
      }
    }
    return writer.Abandon();
  }

  absl::Status Transact(Producer& writer, std::vector<Output> outputs) const {
    std::vector<std::string> values;  // first, since a transaction has a time limit
    values.reserve(outputs.size());
    for (const auto& [topic, key, value] : outputs) {
      const bool json = topics_.json && !IsInternal(topic);
      values.push_back(!value ? "" : json ? ToJson(*value) : value->SerializeAsString());
    }
    KITH_RETURN_IF_ERROR(writer.Begin());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      using Bytes = std::optional<std::string_view>;
      const auto& [topic, key, value] = outputs[i];
      KITH_RETURN_IF_ERROR(
          writer.Send(Name(topic), key.empty() ? Bytes() : key, value ? values[i] : Bytes()));
    }
    return writer.Commit();
  }

  struct Roll {
    Duration interval;
    Time next;
  };

  std::map<std::string, Roll> rolls_;  // by topic
  KafkaSettings kafka_;
  TopicSettings topics_;
  std::vector<std::string> names_, inputs_;  // names by Topic
  std::map<std::string, std::int32_t> partitions_;
  std::unique_ptr<Client> admin_;
  std::shared_ptr<Consumer> input_, next_input_;
  FreezeDetector freezes_;
  std::size_t models_place_ = 0;  // the input's consumer follows that topic too
  std::optional<std::string> model_;
  std::shared_ptr<Producer> writer_;
  bool reached_ = false, assigned_ = false;
  std::unique_ptr<Executor> executor_ = NewThreadExecutor();  // last, so that its jobs end first
};

}  // namespace

absl::StatusOr<std::unique_ptr<Broker>> ConnectToKafka(const KafkaSettings& kafka,
                                                       const TopicSettings& topics) {
  KITH_ASSIGN_OR_RETURN(std::unique_ptr<Client> admin, NewAdmin(kafka));
  KITH_ASSIGN_OR_RETURN(Consumer input, Consumer::Create(kafka, KafkaBroker::Group(kafka, topics),
                                                         kInputFetchWaitMs));
  return std::make_unique<KafkaBroker>(kafka, topics, std::move(admin), std::move(input));
}

}  // namespace kith
