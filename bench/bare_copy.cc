// Copies PREFIX.events in a transaction every 100 ms: the yardstick for latency. Records with a key
// go to PREFIX.patterns and the rest to PREFIX.changes, so that a reader can follow only the
// first. Of Kith's arguments it heeds --brokers, --prefix and -X.
#include <ranges>

#include <absl/strings/str_split.h>

#include "base/log.h"
#include "stream/kafka/kafka.h"
#include "stream/kafka/producer.h"
#include "stream/service/replica.h"

namespace kith {
namespace {

KafkaSettings SettingsOf(std::span<char*> words) {
  KafkaSettings settings;
  for (const auto& [flag, value] : words | std::views::pairwise) {
    if (flag == std::string_view("--brokers")) settings.brokers = value;
    if (flag == std::string_view("--prefix")) settings.prefix = value;
    if (flag == std::string_view("-X"))
      settings.options.push_back(absl::StrSplit(value, absl::MaxSplits('=', 1)));
  }
  return settings;
}

absl::Status Copy(const KafkaSettings& settings) {
  const std::string& prefix = settings.prefix;
  KITH_ASSIGN_OR_RETURN(const auto kafka, ConnectToKafka(settings, {}));
  KITH_RETURN_IF_ERROR(kafka->Prepare().status());
  KITH_ASSIGN_OR_RETURN(const Extents extents, kafka->DescribeInput());
  Offsets ends;
  for (const auto& [partition, extent] : extents) ends[partition] = extent.end;
  KITH_RETURN_IF_ERROR(kafka->Assign(ends));
  KITH_ASSIGN_OR_RETURN(Producer producer, Producer::Create(settings, prefix + "-0"));
  Log("ready, with nothing to load");

  const std::string keyed = prefix + ".patterns";
  const std::string others = prefix + ".changes";
  const auto copy = [&](const Fetched& record) {
    if (record.at_end) return absl::OkStatus();
    return producer.Send(record.key ? keyed : others, record.key, record.value);
  };
  const Duration interval = ReplicaOptions().commit_interval;
  for (Time due = WallClock(); true; due = std::max(due + interval, WallClock())) {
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
  kith::Warn("{}", kith::MessageOf(kith::Copy(kith::SettingsOf(std::span(argv, argc)))));
  return 1;
}
