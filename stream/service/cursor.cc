#include "stream/service/cursor.h"

#include <algorithm>

namespace kith {
namespace {

// However short the hold, a record that is on its way to another partition needs a moment.
constexpr Duration kShortestRest = std::chrono::seconds(1);

}  // namespace

v1::Position* AddPosition(Positions& positions, const Partition& partition, std::int64_t offset) {
  v1::Position* position = positions.Add();
  position->set_topic(partition.topic);
  position->set_partition(partition.index);
  position->set_offset(offset);
  return position;
}

Anchor Anchor::Of(const v1::Position& position) {
  return position.has_anchor_offset()
             ? Anchor{position.anchor_offset(), position.anchor_timestamp()}
             : Anchor();
}

void Cursor::NoteEnd(std::int64_t offset, Time asked) {
  end = offset;
  if (!probe) probe.emplace(end, asked);
}

void Cursor::NoteDrained() {
  if (probe && applied >= probe->first) drained_at = std::exchange(probe, std::nullopt)->second;
}

bool Cursor::IsPast(Time time, Time read_at, Duration hold) const {
  if (columns == 0 || source_time > time + hold) return true;
  // A connector that is behind keeps its partitions busy, and its times say how far it is.
  const Time since = snapshots.has_newest_time() ? std::max(read_at, heard_at) : read_at;
  return drained_at >= since + std::max(hold, kShortestRest);
}

}  // namespace kith
