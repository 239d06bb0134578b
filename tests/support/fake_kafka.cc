#include "tests/support/fake_kafka.h"

#include <algorithm>

namespace kith {

class FakeKafka::Connection final : public Broker {
 public:
  Connection(FakeKafka& kafka, std::uint32_t shard) : kafka_(kafka), shard_(shard) {}

  absl::StatusOr<Cluster> Prepare() override {
    KITH_RETURN_IF_ERROR(kafka_.Fault());
    Cluster cluster{"fake", {}};
    for (const Topic topic : kAllTopics) cluster.partitions[topic] = 1;
    return cluster;
  }

  absl::Status Fence(std::uint32_t shard) override {
    KITH_RETURN_IF_ERROR(kafka_.Fault());
    if (kafka_.flaw_ != Flaw::kNoFencing) {
      kafka_.Settle(shard);
      ++kafka_.epochs_[shard];
    }
    if (shard == shard_) epoch_ = kafka_.epochs_[shard];
    return kafka_.Fault();
  }

  absl::Status ReadBack(std::span<const Topic> topics, VisitOutput visit) override {
    KITH_RETURN_IF_ERROR(kafka_.Fault());
    for (const auto& transaction : kafka_.committed) {
      for (const auto& [topic, key, value] : transaction) {
        const bool skipped = kafka_.flaw_ == Flaw::kNoReadBack && key != "layout";
        if (!skipped && std::ranges::count(topics, topic) > 0) {
          KITH_RETURN_IF_ERROR(visit(topic, key, value));
        }
      }
    }
    return absl::OkStatus();
  }

  std::future<absl::Status> Commit(std::vector<Output> outputs) override {
    std::promise<absl::Status> answer;
    std::future<absl::Status> future = answer.get_future();
    if (epoch_ != kafka_.epochs_[shard_]) {
      answer.set_value(Failure("fenced"));
      return future;
    }
    std::vector<Record> records;
    records.reserve(outputs.size());
    for (const auto& [topic, key, value] : outputs) {
      records.push_back(
          {topic, key, value ? std::optional(value->SerializeAsString()) : std::nullopt});
    }
    kafka_.open_.push_back({shard_, std::move(records), std::move(answer)});
    return future;
  }

  absl::StatusOr<Extents> DescribeInput() override {
    KITH_RETURN_IF_ERROR(kafka_.Fault());
    Extents extents;
    for (const auto& log : kafka_.input) {
      const auto partition = static_cast<int>(extents.size());
      extents[{"events", partition}] = {kafka_.expired[partition], std::ssize(log)};
    }
    return extents;
  }

  std::future<absl::StatusOr<Extents>> LookAtInput() override {
    std::promise<absl::StatusOr<Extents>> answer;
    answer.set_value(DescribeInput());
    return answer.get_future();
  }

  bool TakeFreeze() override { return kafka_.dice_.Chance(kafka_.fault_rate / 4); }

  absl::Status Assign(const Offsets& starts) override {
    next_.clear();
    for (const auto& entry : starts) next_.push_back(entry.second);
    return kafka_.Fault();
  }

  // A few records of each partition, so that partitions interleave differently each time.
  absl::Status Poll(Duration /*wait*/, std::size_t most, Visit visit) override {
    for (std::size_t partition = 0; most > 0 && partition < next_.size(); ++partition) {
      const auto& log = kafka_.input[partition];
      std::int64_t& next = next_[partition];
      if (next < kafka_.expired[static_cast<int>(partition)])
        return Unavailable("offset out of range");
      for (int count = kafka_.dice_.Between(0, kafka_.most_per_poll);
           count > 0 && next < std::ssize(log); --count, ++next) {
        if (log[next].empty()) continue;
        KITH_RETURN_IF_ERROR(visit({.partition = partition,
                                    .offset = next,
                                    .timestamp_ms = 4'000'000'000'000 + next,
                                    .value = log[next]}));
      }
      if (next == std::ssize(log)) {
        KITH_RETURN_IF_ERROR(visit({.partition = partition, .offset = next, .at_end = true}));
      }
    }
    return kafka_.Fault();
  }

  // It takes a while to arrive.
  std::optional<std::string> TakeModel() override {
    std::optional<std::string> model;
    for (; models_read_ < kafka_.committed.size() && kafka_.dice_.Chance(0.9); ++models_read_) {
      for (const Record& record : kafka_.committed[models_read_]) {
        if (record.topic == Topic::kModels) model = record.value;
      }
    }
    return model;
  }

  void ReportLag(const Offsets& /*offsets*/) override {}

 private:
  FakeKafka& kafka_;
  std::uint32_t shard_;
  int epoch_ = -1;
  std::vector<std::int64_t> next_;
  std::size_t models_read_ = 0;  // transactions
};

std::unique_ptr<Broker> FakeKafka::Connect(std::uint32_t shard) {
  return std::make_unique<Connection>(*this, shard);
}

void FakeKafka::FinishATransaction() {
  if (open_.empty()) return;
  const auto transaction = std::next(open_.begin(), dice_.Below(open_.size()));
  const absl::Status outcome = dice_.Chance(0.7) ? absl::OkStatus() : Fault();
  const bool answered = transaction->answer && outcome.ok();
  if (transaction->answer) transaction->answer->set_value(outcome);
  transaction->answer.reset();
  if (!answered && dice_.Chance(0.6)) return;  // in doubt, until later or until the fence
  if (answered || dice_.Chance(0.5)) committed.push_back(std::move(transaction->records));
  open_.erase(transaction);
}

absl::Status FakeKafka::Fault() {
  if (!dice_.Chance(fault_rate)) return absl::OkStatus();
  return dice_.Chance(0.5) ? absl::CancelledError("crash") : Unavailable("no answer");
}

void FakeKafka::Settle(std::uint32_t shard) {
  open_.remove_if([&](Transaction& transaction) {
    if (transaction.shard != shard) return false;
    if (dice_.Chance(0.5)) committed.push_back(std::move(transaction.records));
    if (transaction.answer) transaction.answer->set_value(Failure("fenced"));
    return true;
  });
}

}  // namespace kith
