#include "stream/kafka/admin.h"
#include "stream/kafka/consumer.h"
#include "stream/kafka/kafka.h"

namespace kith {
namespace {

constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();

absl::Status Read(const KafkaSettings& kafka, const std::string& topic, bool to_end,
                  std::int64_t last, Broker::Visit visit) {
  constexpr int kFetchWaitMs = 50;
  KITH_ASSIGN_OR_RETURN(const auto admin, NewAdmin(kafka));
  KITH_ASSIGN_OR_RETURN(const auto topics, admin->Topics({topic}, kFirstContact));
  if (topics.empty())
    return Failure("the topic {} does not exist, or no ACL lets Kith read it", topic);
  KITH_ASSIGN_OR_RETURN(const Extents extents, admin->ExtentsOf(topics));
  KITH_ASSIGN_OR_RETURN(Consumer consumer,
                        Consumer::Create(kafka, kafka.prefix + "-tail", kFetchWaitMs));
  if (to_end) return consumer.ReadAll(extents, visit);

  Offsets starts;
  for (const auto& [partition, extent] : extents) {
    starts[partition] = std::max(extent.first, extent.end - last / std::ssize(extents));
  }
  KITH_RETURN_IF_ERROR(consumer.Assign(starts));
  consumer.FindLeaders();
  while (admin->Running().ok()) {
    KITH_RETURN_IF_ERROR(consumer.Poll(std::chrono::milliseconds(200), 10'000, visit));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TailTopic(const KafkaSettings& kafka, const std::string& topic, bool to_end,
                       Broker::Visit visit) {
  return Read(kafka, topic, to_end, kAll, visit);
}

absl::Status FollowTopic(const KafkaSettings& kafka, const std::string& topic, std::int64_t last,
                         Broker::Visit visit) {
  return Read(kafka, topic, false, last, visit);
}

}  // namespace kith
