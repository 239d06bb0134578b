// What orders the events about one fact.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.h"

namespace kith {

// A database's times may disagree with the order of its log by this much: some give a change the
// time at which its statement began. Beyond it, the log itself is taken to have started afresh.
inline constexpr Duration kLongestStatement = std::chrono::hours(1);

// Where a record was read. A file is the origin 0.
struct Origin {
  static Origin Of(std::string_view topic, std::int32_t partition);

  // Positions order by partition, and then by offset.
  std::uint64_t At(std::int64_t offset) const;
  // A position that orders by a database's log instead, of which the low 48 bits count. A row that
  // moves is deleted and inserted at one place, in that order.
  std::uint64_t InLog(std::uint64_t place, bool deletes) const;
  bool IsTopicOf(std::uint64_t position) const;
  bool IsPartitionOf(std::uint64_t position) const;

  std::uint16_t topic = 0;  // a hash, from 1 to 63
  std::uint16_t partition = 0;
};

struct Stamp {
  // Whether an event with this stamp wins over the one that set a fact. The later time does, and
  // then the later position; between two places in a database's log, the log's order holds.
  bool Follows(Stamp known) const {
    return (position & known.position & kInLog) != 0 ? FollowsInLog(known) : *this > known;
  }
  // A stamp that follows this one, and no other record's.
  Stamp JustAfter() const;

  auto operator<=>(const Stamp&) const = default;

  static constexpr std::uint64_t kInLog = std::uint64_t{1} << 62;

  Time time = Time::min();     // the event's own time, or one that stands in for it
  std::uint64_t position = 0;  // where it was read; above 0 for every event

 private:
  bool FollowsInLog(Stamp known) const;
};

}  // namespace kith
