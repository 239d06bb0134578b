#include <cstdio>

#include "app/command.h"
#include "base/text.h"
#include "stream/codec/decoder.h"
#include "stream/codec/encoder.h"
#include "stream/kafka/kafka.h"

namespace kith {
namespace {

class TailCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("topic", "TOPIC", topic_, "One of Kith's topics, or a topic of events").Required();
    DeclareKafka(flags, kafka_);
    kafka_.prefix.clear();
    DeclarePrefix(flags, kafka_);
    flags.Named("--prefix").help =
        "What its group's name starts with (default: as the topic's, if that is Kith's)";
    flags.Switch("--exit-at-end", exit_at_end_, "Stop at the end that the topic has now");
  }

  absl::Status Run() override {
    if (!exit_at_end_) kafka_.stop = &CatchStopSignals();
    for (const Topic topic : kAllTopics) {
      if (topic_.ends_with("." + NameOf(topic))) value_ = NewValue(topic);
    }
    if (kafka_.prefix.empty()) {
      const bool ours = value_ || topic_.ends_with(".events");
      kafka_.prefix = ours ? topic_.substr(0, topic_.rfind('.')) : KafkaSettings().prefix;
    }
    return TailTopic(kafka_, topic_, exit_at_end_, [&](const Fetched& record) {
      if (!record.at_end) {
        const bool readable = record.key && IsUtf8(*record.key);
        fmt::print("{{\"key\":{},{}}}\n", readable ? AsJson(*record.key) : "null",
                   Value(record.value));
      }
      if (!exit_at_end_) std::ignore = std::fflush(stdout);
      return absl::OkStatus();
    });
  }

 private:
  std::string Value(std::optional<std::string_view> bytes) {
    if (!bytes) return R"("value":null)";
    if (value_) {
      return Parse(*bytes, *value_) ? R"("value":)" + ToJson(*value_)
                                    : R"("error":"not a record of Kith's")";
    }
    const absl::StatusOr<Event> event = decoder_.FromRecord(*bytes);
    return event.ok() ? R"("value":)" + ToJson(ToMessage(*event))
                      : R"("error":)" + AsJson(MessageOf(event.status()));
  }

  std::string topic_;
  KafkaSettings kafka_;
  bool exit_at_end_ = false;
  std::unique_ptr<Message> value_;  // null for a topic of events
  EventDecoder decoder_;
};

const Listed<TailCommand> kTailListed(40, "tail",
                                      "Print a topic's committed records as JSON lines");

}  // namespace
}  // namespace kith
