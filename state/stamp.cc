#include "state/stamp.h"

#include "base/text.h"

namespace kith {
namespace {

// From the lowest bit up, a position holds the topic, and then either the offset and the partition,
// or some of the partition, JustAfter(), whether the row is kept, the place in the log, and kInLog.
constexpr int kOffsetShift = 6, kPartitionShift = 47;
constexpr int kLogPartitionShift = 6, kAfterShift = 12, kKeptShift = 13, kPlaceShift = 14;
constexpr std::uint64_t kTopicBits = (1 << kOffsetShift) - 1;
constexpr std::uint64_t kOriginBits = (1 << kAfterShift) - 1;

}  // namespace

Origin Origin::Of(std::string_view topic, std::int32_t partition) {
  return {static_cast<std::uint16_t>(StableHash(topic) % kTopicBits + 1),
          static_cast<std::uint16_t>(partition)};
}

std::uint64_t Origin::At(std::int64_t offset) const {
  return (std::uint64_t{partition} << kPartitionShift) +
         (static_cast<std::uint64_t>(offset) << kOffsetShift) + topic;
}

std::uint64_t Origin::InLog(std::uint64_t place, bool deletes) const {
  return Stamp::kInLog | (place << kPlaceShift) % Stamp::kInLog | (deletes ? 0 : 1U << kKeptShift) |
         (std::uint64_t{partition} << kLogPartitionShift & kOriginBits) | topic;
}

bool Origin::IsTopicOf(std::uint64_t position) const { return (position & kTopicBits) == topic; }

bool Origin::IsPartitionOf(std::uint64_t position) const {
  if ((position & Stamp::kInLog) != 0) return ((position ^ InLog(0, true)) & kOriginBits) == 0;
  return IsTopicOf(position) && position >> kPartitionShift == partition;
}

Stamp Stamp::JustAfter() const {
  return {time, (position & kInLog) != 0 ? position | 1U << kAfterShift : position + 1};
}

bool Stamp::FollowsInLog(Stamp known) const {
  // One partition is in order, but for what a connector sends again after a restart.
  if ((position & kOriginBits) == (known.position & kOriginBits) && (position & kTopicBits) != 0) {
    return position >> kPlaceShift >= known.position >> kPlaceShift || time > known.time;
  }
  const bool near =
      time + kLongestStatement >= known.time && known.time + kLongestStatement >= time;
  return near ? position >= known.position : time > known.time;
}

}  // namespace kith
