#include "stream/kafka/admin.h"
#include "stream/kafka/consumer.h"
#include "stream/kafka/kafka.h"

namespace kith {

absl::Status TailTopic(const KafkaSettings& kafka, const std::string& topic, bool to_end,
                       Broker::Visit visit) {
  constexpr int kFetchWaitMs = 50;
  KITH_ASSIGN_OR_RETURN(const auto admin, NewAdmin(kafka));
  KITH_ASSIGN_OR_RETURN(const auto topics, admin->Topics({topic}, kFirstContact));
  if (topics.empty()) return Failure("the topic {} does not exist", topic);
  KITH_ASSIGN_OR_RETURN(const Extents extents, admin->ExtentsOf(topics));
  KITH_ASSIGN_OR_RETURN(Consumer consumer, Consumer::Create(kafka, "kith-tail", kFetchWaitMs));
  const auto numbered = [&](Fetched record) {
    record.partition = consumer.partition(record.partition).index;
    return visit(record);
  };
  if (to_end) return consumer.ReadAll(extents, numbered);

  Offsets starts;
  for (const auto& [partition, extent] : extents) starts[partition] = extent.first;
  KITH_RETURN_IF_ERROR(consumer.Assign(starts));
  while (admin->Running().ok()) {
    KITH_RETURN_IF_ERROR(consumer.Poll(std::chrono::milliseconds(200), 10'000, numbered));
  }
  return absl::OkStatus();
}

}  // namespace kith
