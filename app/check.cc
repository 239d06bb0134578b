#include <filesystem>

#include "app/command.h"
#include "app/input_flags.h"
#include "stream/files/event_files.h"
#include "stream/files/sample.h"
#include "stream/kafka/kafka.h"
#include "stream/service/fetched_events.h"

namespace kith {
namespace {

class CheckCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFileOptions(flags, input_).help =
        "Files or, with --brokers, topics (default: the inputs of `serve`)";
    DeclareKafka(flags, kafka_);
    flags.Named("--brokers").required = false;
    DeclareInputTopics(flags, topics_);
    DeclarePrefix(flags, kafka_);
    flags.Number("--sample", most_, 0, std::numeric_limits<std::size_t>::max(),
                 "How many records to read of each, or 0 for all");
  }

  absl::Status Run() override {
    if (input_.files.empty()) {
      if (kafka_.brokers.empty()) return WrongCall("name a file, or give --brokers");
      KITH_RETURN_IF_ERROR(SettleInputTopics(input_.mappings, topics_));
      if (topics_.empty()) topics_.push_back(kafka_.prefix + ".events");
      for (const std::string& topic : topics_) input_.files.push_back({topic});
    }
    std::size_t faulty = 0;
    for (const EventFiles::File& source : input_.files) {
      std::error_code ignored;
      const bool is_topic = !kafka_.brokers.empty() && source.path != "-" &&
                            !std::filesystem::exists(source.path, ignored);
      Sample sample(most_);
      const absl::Status status =
          is_topic ? ReadTopic(source.path, sample) : ReadFile(input_, source, sample).status();
      if (absl::IsInvalidArgument(status)) return status;
      const bool readable = status.ok() || absl::IsCancelled(status);
      fmt::print("{}", sample.Report(source.path));
      if (!readable) fmt::print("  cannot be read: {}\n", MessageOf(status));
      faulty += readable && sample.clean() ? 0 : 1;
    }
    if (faulty == 0) return absl::OkStatus();
    return BadInput("found faults in {} of {}", faulty, input_.files.size());
  }

 private:
  absl::Status ReadTopic(const std::string& topic, Sample& sample) const {
    KITH_ASSIGN_OR_RETURN(std::vector<Mapping> mappings, input_.mappings.ForTopic(topic));
    KITH_ASSIGN_OR_RETURN(const auto reader, RecordReader::Create(std::move(mappings)));
    sample.Begin("a topic of " + reader->Describe(), "");
    const bool compacted = IsCompactedTopic(kafka_, topic);
    const absl::Status status = TailTopic(kafka_, topic, true, [&](const Fetched& record) {
      if (record.at_end) return absl::OkStatus();
      sample.SetUnit(fmt::format("partition {}, offset", record.partition));
      Reading& reading =
          ReadRecord(*reader, record, TimestampOf(record, input_.today).value_or(input_.today));
      if (!reading.remark.empty()) sample.Remark(record.offset, reading.remark);
      if (compacted) RefusePartial(reading);
      return sample.Take(record.offset, reading.events, reading.fault);
    });
    if (!status.ok() && !absl::IsCancelled(status)) return status;
    return reader->CheckColumnsSeen();
  }

  EventFiles input_;
  KafkaSettings kafka_;
  std::vector<std::string> topics_;
  std::size_t most_ = 10'000;
};

const Listed<CheckCommand> kCheckListed(
    5, "check", "Show what Kith makes of files or topics, and what it would reject");

}  // namespace
}  // namespace kith
