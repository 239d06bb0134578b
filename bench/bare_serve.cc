// `kith serve` with no transactions and no store: the yardstick for what those two cost.
// It takes the same first arguments: serve --brokers HOST:PORT --prefix NAME.
#include <span>
#include <thread>

#include "base/log.h"
#include "stream/kafka/kafka.h"
#include "stream/kafka/producer.h"
#include "stream/service/replica.h"

namespace kith {
namespace {

class NoDisk final : public Disk {
  absl::Status Write(absl::FunctionRef<void(Put)> /*fill*/, bool /*sync*/) override { return {}; }
  absl::Status Wait() override { return {}; }
  absl::Status Scan(Visit /*visit*/) override { return {}; }
  void Purge(char /*prefix*/) override {}
};

class NoTransactions final : public Broker {
 public:
  NoTransactions(Broker& real, Producer& producer, std::string prefix)
      : real_(real), producer_(producer), prefix_(std::move(prefix)) {}

  absl::Status Fence(std::uint32_t /*shard*/) override { return {}; }
  std::future<absl::Status> Commit(std::vector<Output> outputs) override {
    return std::async(std::launch::async, [this, outputs = std::move(outputs)] {
      for (const auto& [topic, key, value] : outputs) {
        const std::optional<std::string> bytes =
            value ? std::optional(value->SerializeAsString()) : std::nullopt;
        KITH_RETURN_IF_ERROR(producer_.Send(prefix_ + "." + NameOf(topic), key, bytes));
      }
      return producer_.Flush();
    });
  }

  absl::StatusOr<Cluster> Prepare() override { return real_.Prepare(); }
  absl::Status ReadBack(std::span<const Topic> topics, VisitOutput visit) override {
    return real_.ReadBack(topics, visit);
  }
  absl::StatusOr<Extents> DescribeInput() override { return real_.DescribeInput(); }
  absl::Status Assign(const Offsets& starts) override { return real_.Assign(starts); }
  absl::Status Poll(Duration wait, std::size_t most, Visit visit) override {
    return real_.Poll(wait, most, visit);
  }
  std::future<absl::StatusOr<Extents>> LookAtInput() override { return real_.LookAtInput(); }
  bool TakeFreeze() override { return false; }
  std::optional<std::string> TakeModel() override { return std::nullopt; }
  void ReportLag(const Offsets& offsets) override { real_.ReportLag(offsets); }

 private:
  Broker& real_;
  Producer& producer_;
  std::string prefix_;
};

absl::Status Serve(const std::string& brokers, const std::string& prefix) {
  KITH_ASSIGN_OR_RETURN(const auto kafka,
                        ConnectToKafka({.brokers = brokers, .prefix = prefix}, {}));
  KITH_ASSIGN_OR_RETURN(Producer producer, Producer::Create({brokers}, std::nullopt));
  NoTransactions broker(*kafka, producer, prefix);
  NoDisk disk;
  const std::unique_ptr<Executor> executor = NewThreadExecutor();
  Replica replica({.engine = {.ties = false, .hold = std::chrono::seconds(30)}}, broker, disk,
                  *executor, WallClock());
  KITH_RETURN_IF_ERROR(replica.Load());
  while (true) {
    KITH_ASSIGN_OR_RETURN(const Duration pause, replica.Turn(WallClock()));
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace
}  // namespace kith

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 6) return 2;
  kith::Warn("{}", kith::MessageOf(kith::Serve(argv[3], argv[5])));
  return 1;
}
