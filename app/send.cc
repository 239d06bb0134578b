#include "app/command.h"
#include "stream/files/event_files.h"
#include "stream/kafka/kafka.h"

namespace kith {
namespace {

class SendCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    DeclareKafka(flags, kafka_);
    flags.Text("--topic", "TOPIC", topic_, "The topic to write to, created if missing");
  }

  absl::Status Run() override {
    EventLog events;  // all are read first, so that a bad line sends nothing
    KITH_RETURN_IF_ERROR(ReadEvents(input_, [&](const Event& event) { events.Add(event); }));
    return SendEvents(kafka_, topic_, std::move(events));
  }

 private:
  EventFiles input_;
  KafkaSettings kafka_;
  std::string topic_ = "kith.events";
};

const Listed<SendCommand> kSendListed(30, "send", "Turn files into events on a Kafka topic");

}  // namespace
}  // namespace kith
