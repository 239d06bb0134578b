// Copies PREFIX.events in a transaction every 100 ms: the yardstick for latency. Records with a key
// go to PREFIX.patterns and the rest to PREFIX.changes, so that a reader can follow only the
// first. It takes the same first arguments as Kith: serve --brokers HOST:PORT --prefix NAME.
#include "base/log.h"
#include "stream/kafka/kafka.h"
#include "stream/kafka/producer.h"
#include "stream/service/replica.h"

namespace kith {
namespace {

absl::Status Copy(const std::string& brokers, const std::string& prefix) {
  KITH_ASSIGN_OR_RETURN(const auto kafka,
                        ConnectToKafka({.brokers = brokers, .prefix = prefix}, {}));
  KITH_RETURN_IF_ERROR(kafka->Prepare().status());
  KITH_ASSIGN_OR_RETURN(const Extents extents, kafka->DescribeInput());
  Offsets ends;
  for (const auto& [partition, extent] : extents) ends[partition] = extent.end;
  KITH_RETURN_IF_ERROR(kafka->Assign(ends));
  KITH_ASSIGN_OR_RETURN(Producer producer, Producer::Create({brokers}, prefix));
  Log("ready, with nothing to load");

  const std::string keyed = prefix + ".patterns";
  const std::string others = prefix + ".changes";
  const auto copy = [&](const Fetched& record) {
    if (record.at_end) return absl::OkStatus();
    return producer.Send(record.key ? keyed : others, record.key, record.value);
  };
  const Duration interval = ReplicaOptions().commit_interval;
  for (Time due = WallClock(); true; due += interval) {
    KITH_RETURN_IF_ERROR(producer.Begin());
    do {
      KITH_RETURN_IF_ERROR(kafka->Poll(std::chrono::milliseconds(1), 100'000, copy));
    } while (WallClock() < due);
    KITH_RETURN_IF_ERROR(producer.Commit());
  }
}

}  // namespace
}  // namespace kith

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 6) return 2;
  kith::Warn("{}", kith::MessageOf(kith::Copy(argv[3], argv[5])));
  return 1;
}
