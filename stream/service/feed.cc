#include "stream/service/feed.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "stream/service/snapshots.h"

namespace kith {
namespace {

// The most that one poll applies, which bounds a step.
constexpr std::size_t kMaxRecordsPerPoll = 100'000;
// When this many wait, reading pauses until they are published. None is dropped.
constexpr std::size_t kMaxWaitingRejections = 20'000;
constexpr Duration kMaxClockLead = std::chrono::days(1);

Partition PartitionOf(const v1::Position& position) {
  return {position.topic(), position.partition()};
}

v1::Position* Add(Positions& positions, const Partition& partition, std::int64_t offset) {
  v1::Position* position = positions.Add();
  position->set_topic(partition.topic);
  position->set_partition(partition.index);
  position->set_offset(offset);
  return position;
}

// Positions order by partition and then by offset. The low bits tell input topics apart.
constexpr int kOffsetShift = 6;
constexpr int kPartitionShift = 47;

std::uint64_t PositionBase(const Partition& partition) {
  return (static_cast<std::uint64_t>(partition.index) << kPartitionShift) +
         StableHash(partition.topic) % 63 + 1;
}

void Place(std::uint64_t base, const Fetched& record, Reading& reading) {
  const std::uint64_t position = base + (static_cast<std::uint64_t>(record.offset) << kOffsetShift);
  for (Event& event : reading.events) {
    if (event.stamp.position == 0) event.stamp.position = position;
    if (!record.value) event.undoes_from = base;
  }
}

absl::Status Replaced(const Partition& partition, std::string_view sign) {
  return Failure(
      "partition {} of {} is not the log that this graph came from: {}. The topic was deleted and "
      "recreated, or cut short. To start afresh, use a new --prefix and an empty state folder",
      partition.index, partition.topic, sign);
}

}  // namespace

void PlaceEvents(const Partition& partition, const Fetched& record, Reading& reading) {
  Place(PositionBase(partition), record, reading);
}

Reading& ReadRecord(RecordReader& reader, const Fetched& record) {
  Reading& reading = reader.Read(record.key, record.value);
  const absl::StatusOr<Time> stamped =
      TimeFromUnix(record.timestamp_ms / 1000, record.timestamp_ms % 1000 * 1'000'000);
  if (record.timestamp_ms < 0 || !stamped.ok()) return reading;
  for (Event& event : reading.events) {
    if (event.stamp.time == Time::min()) event.stamp.time = *stamped;
    if (event.stamp.time <= *stamped + kMaxClockLead) continue;
    reading.fault = BadInput("the time is more than a day ahead of the record's timestamp");
    reading.events.clear();
    break;
  }
  return reading;
}

Feed::Anchor Feed::AnchorOf(const v1::Position& position) {
  return position.has_anchor_offset()
             ? Anchor{position.anchor_offset(), position.anchor_timestamp()}
             : Anchor();
}

absl::Status Feed::Restore(const Positions& applied) {
  for (const v1::Position& position : applied) {
    Cursor& cursor = cursors_[PartitionOf(position)];
    cursor.applied = position.offset();
    cursor.last = AnchorOf(position);
    cursor.snapshots = position.snapshots();
    if (position.has_anchor_offset() && !options_.accept_new_columns &&
        position.columns() != options_.mappings.Fingerprint(position.topic())) {
      return Failure(
          "the state folder holds {} as it was read under other --columns. An empty folder has it "
          "read again; --accept-new-columns applies the new ones to new records only",
          position.topic());
    }
  }
  return absl::OkStatus();
}

absl::Status Feed::Open(const v1::History& history, const v1::ShardProgress& progress) {
  KITH_ASSIGN_OR_RETURN(const Extents extents, broker_.DescribeInput());
  rejections_.clear();
  for (const v1::Position& origin : history.origin()) {
    Cursor& cursor = cursors_[PartitionOf(origin)];
    cursor.applied = std::max(cursor.applied, origin.offset());
  }
  for (const v1::Position& floor : progress.floor()) {
    Cursor& cursor = cursors_[PartitionOf(floor)];
    cursor.floor = floor.offset();
    cursor.floor_anchor = AnchorOf(floor);
  }
  for (const auto& [partition, extent] : extents) {
    Cursor& cursor = cursors_[partition];
    cursor.end_at_open = cursor.end = extent.end;
    cursor.reached_end = false;
    cursor.rejected_until = rejects_ ? 0 : std::numeric_limits<std::int64_t>::max();
  }
  for (const v1::Position& until : progress.rejected_until()) {
    if (rejects_) cursors_[PartitionOf(until)].rejected_until = until.offset();
  }
  return Seek(extents);
}

absl::Status Feed::Recheck(bool suspicious) {
  KITH_ASSIGN_OR_RETURN(const Extents extents, broker_.DescribeInput());
  for (const auto& [partition, extent] : extents) {
    const auto [entry, added] = cursors_.try_emplace(partition);
    if (added) {
      Log("reading the new partition {} of {}", partition.index, partition.topic);
      entry->second.rejected_until = rejects_ ? 0 : std::numeric_limits<std::int64_t>::max();
    }
    entry->second.end = extent.end;
    suspicious |= added || extent.end < entry->second.applied;
  }
  return suspicious || extents.size() != cursors_.size() ? Seek(extents) : absl::OkStatus();
}

absl::Status Feed::Seek(const Extents& extents) {
  Offsets starts;
  assigned_.clear();
  for (Entry& entry : cursors_) {
    auto& [partition, cursor] = entry;
    const auto found = extents.find(partition);
    if (found == extents.end()) {
      return Failure(
          "this graph came partly from partition {} of {}, which is no longer among the inputs. "
          "Name "
          "its topic with --input or, to start afresh, use a new --prefix and an empty state "
          "folder",
          partition.index, partition.topic);
    }
    const auto [first, end] = found->second;
    if (const std::int64_t used = std::max(cursor.applied, cursor.floor); end < used) {
      return Replaced(
          partition, fmt::format("it ends at offset {}, and Kith has used it up to {}", end, used));
    }
    if (first > cursor.applied) {
      return Failure(
          "partition {} of {} now starts at offset {}, and Kith needs it from {}: those events "
          "have "
          "expired or were deleted. Restore a later backup with `kith restore`, or start afresh "
          "with "
          "a new --prefix, an empty state folder and --accept-partial-graph",
          partition.index, partition.topic, first, cursor.applied);
    }
    // Rejections are not stored: any that were not published are found again by rereading.
    const std::int64_t anchor = cursor.last.offset < 0 ? cursor.applied : cursor.last.offset;
    cursor.read = starts[partition] = std::max(first, std::min(anchor, cursor.rejected_until));
    cursor.at_end = false;
    KITH_RETURN_IF_ERROR(Prepare(entry));
    assigned_.push_back(&entry);
  }
  return broker_.Assign(starts);
}

absl::Status Feed::Prepare(Entry& entry) {
  auto& [partition, cursor] = entry;
  std::unique_ptr<RecordReader>& reader = readers_[partition.topic];
  if (!reader) {
    KITH_ASSIGN_OR_RETURN(std::vector<Mapping> mappings,
                          options_.mappings.ForTopic(partition.topic));
    KITH_ASSIGN_OR_RETURN(reader, RecordReader::Create(std::move(mappings)));
  }
  cursor.reader = reader.get();
  cursor.columns = options_.mappings.Fingerprint(partition.topic);
  cursor.position_base = PositionBase(partition);
  return absl::OkStatus();
}

absl::StatusOr<std::size_t> Feed::Poll(Duration wait, absl::FunctionRef<void()> step) {
  new_records_ = 0;
  const std::size_t most = rejections_.size() < kMaxWaitingRejections ? kMaxRecordsPerPoll : 0;
  KITH_RETURN_IF_ERROR(broker_.Poll(wait, most, [&](const Fetched& record) {
    return Take(*assigned_[record.partition], record, step);
  }));
  return new_records_;
}

absl::Status Feed::Take(Entry& entry, const Fetched& record, absl::FunctionRef<void()> step) {
  auto& [partition, cursor] = entry;
  cursor.at_end = record.at_end;
  cursor.reached_end |= record.at_end;
  cursor.read = record.at_end ? record.offset : record.offset + 1;
  const bool is_new =
      cursor.read > std::exchange(cursor.applied, std::max(cursor.applied, cursor.read));
  const bool unreported = cursor.read > std::exchange(cursor.rejected_until,
                                                      std::max(cursor.rejected_until, cursor.read));
  if (record.at_end) return absl::OkStatus();

  for (const Anchor anchor : {cursor.last, cursor.floor_anchor}) {
    if (anchor.offset == record.offset && anchor.timestamp_ms != record.timestamp_ms) {
      return Replaced(partition, fmt::format("it has another record at offset {}", record.offset));
    }
  }
  if (is_new) {
    cursor.last = {record.offset, record.timestamp_ms};
    ++new_records_;
  }
  if (!is_new && !unreported) return absl::OkStatus();

  Reading& reading = ReadRecord(*cursor.reader, record);
  if (is_new) Apply(cursor, record, reading, step);
  if (!reading.fault.ok() && unreported) {
    auto rejection = std::make_unique<v1::Rejection>();
    rejection->set_topic(partition.topic);
    rejection->set_partition(partition.index);
    rejection->set_offset(record.offset);
    rejection->set_reason(MessageOf(reading.fault));
    rejections_.push_back({Topic::kRejected, "", std::move(rejection)});
  }
  return absl::OkStatus();
}

void Feed::Apply(Cursor& cursor, const Fetched& record, Reading& reading,
                 absl::FunctionRef<void()> step) {
  if (cursor.columns != 0) NoteRecord(record, reading, cursor.snapshots);
  if (std::exchange(in_snapshot_rows_, reading.from_snapshot()) != reading.from_snapshot()) step();
  Place(cursor.position_base, record, reading);
  for (const Event& event : reading.events) engine_.Apply(event);
}

bool Feed::CaughtUp() const {
  return std::ranges::all_of(cursors_, [](const Entry& entry) {
    const Cursor& cursor = entry.second;
    return cursor.read >= std::max(cursor.floor, cursor.applied) &&
           (cursor.read >= cursor.end_at_open || cursor.reached_end);
  });
}

bool Feed::AtEnd() const {
  return std::ranges::all_of(cursors_, [](const Entry& entry) { return entry.second.at_end; });
}

std::uint64_t Feed::Lag() const {
  std::uint64_t lag = 0;
  for (const auto& [partition, cursor] : cursors_)
    lag += std::max<std::int64_t>(cursor.end - cursor.applied, 0);
  return lag;
}

bool Feed::Empty() const {
  return std::ranges::all_of(cursors_,
                             [](const Entry& entry) { return entry.second.last.offset < 0; });
}

std::optional<std::string> Feed::AwaitedTopic() const {
  std::vector<PartitionLog> logs;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.columns != 0) logs.push_back({partition.topic, &cursor.snapshots});
  }
  return kith::AwaitedTopic(logs);
}

Origins Feed::OriginsSince(const Positions& floor) const {
  Offsets starts;
  for (const v1::Position& position : floor) starts[PartitionOf(position)] = position.offset();
  Origins origins = 0;
  for (const auto& [partition, cursor] : cursors_) {
    const std::int64_t news_until =
        cursor.columns != 0 ? cursor.snapshots.news_until() : cursor.last.offset + 1;
    if (news_until > starts[partition]) origins |= kFromNews;
    if (cursor.snapshots.rows_until() > starts[partition]) origins |= kFromSnapshot;
  }
  return origins;
}

Positions Feed::applied() const {
  Positions positions;
  for (const auto& [partition, cursor] : cursors_) {
    v1::Position* position = Add(positions, partition, cursor.applied);
    if (cursor.last.offset < 0) continue;
    position->set_anchor_offset(cursor.last.offset);
    position->set_anchor_timestamp(cursor.last.timestamp_ms);
    position->set_columns(options_.mappings.Fingerprint(partition.topic));
    if (position->columns() != 0) *position->mutable_snapshots() = cursor.snapshots;
  }
  return positions;
}

Offsets Feed::offsets() const {
  Offsets offsets;
  for (const auto& [partition, cursor] : cursors_) offsets[partition] = cursor.applied;
  return offsets;
}

void Feed::TakeRejections(std::vector<Output>& outputs, v1::ShardProgress& progress) {
  if (!rejects_) return;
  if (!rejections_.empty()) {
    Warn("rejected {} bad records; the rejected topic says why", rejections_.size());
  }
  std::ranges::move(rejections_, std::back_inserter(outputs));
  rejections_.clear();
  progress.clear_rejected_until();
  for (const auto& [partition, cursor] : cursors_) {
    Add(*progress.mutable_rejected_until(), partition, cursor.rejected_until);
  }
}

}  // namespace kith
