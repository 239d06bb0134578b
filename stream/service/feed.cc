#include "stream/service/feed.h"

#include <algorithm>

#include "base/log.h"
#include "stream/service/fetched_events.h"
#include "stream/service/ledger.h"

namespace kith {
namespace {

// When this many wait, reading pauses until they are published. None is dropped.
constexpr std::size_t kMaxWaitingRejections = 20'000;
constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();  // as an offset
// After so long, a snapshot that has given one row has no more.
constexpr Duration kSnapshotRest = std::chrono::seconds(5);

absl::Status Replaced(const Partition& partition, std::string_view sign) {
  return Failure(
      "partition {} of {} is not the log that this graph came from: {}. The topic was deleted and "
      "recreated, or cut short. To start afresh, use a new --prefix and an empty state folder",
      partition.index, partition.topic, sign);
}

}  // namespace

Feed::Feed(Broker& broker, Engine& engine, FeedOptions options, bool rejects)
    : broker_(broker), engine_(engine), options_(std::move(options)), rejects_(rejects) {
  std::vector<std::string> topics = options_.mappings.Sources();
  topics.emplace_back();
  for (const std::string& topic : topics) {
    for (const Mapping& mapping :
         options_.mappings.ForTopic(topic).value_or(std::vector<Mapping>())) {
      // A table that lists only those who have opted out says nothing by having no row for
      // somebody.
      const bool lists_all = mapping.rows != Rows::kDeclarations;
      engine_.mutable_facts().Await(
          {.age = mapping.HasAge(),
           .consent = mapping.Has(Field::kConsent) || (mapping.Has(Field::kOptOut) && lists_all)});
    }
  }
}

absl::Status Feed::Restore(const v1::StoreHeader& header) {
  tombstones_.Restore(header);
  for (const v1::Position& position :
       header.version() == 1 ? header.positions() : header.final_deletions().positions()) {
    cursors_[PartitionOf(position)].final_until = position.offset();
  }
  for (const v1::Position& position : header.positions()) {
    Cursor& cursor = cursors_[PartitionOf(position)];
    if (position.has_anchor_offset()) {
      const std::int64_t sane = position.sane_timestamp();
      cursor.stamped =
          TimestampOf({.timestamp_ms = sane > 0 ? sane : position.anchor_timestamp()}, clock_);
      cursor.heard_at = cursor.stamped.value_or(clock_);
    }
    cursor.applied = position.offset();
    cursor.last = Anchor::Of(position);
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
  KITH_ASSIGN_OR_RETURN(auto compacted, broker_.CompactedInputs());
  tombstones_.Watch(std::move(compacted));
  moved_.Clear();
  rejections_.clear();
  live_ = false;
  engine_.mutable_facts().SetLive(false);
  for (const v1::Position& position :
       progress.has_final_deletions() ? progress.final_deletions().positions() : progress.floor()) {
    std::int64_t& until = cursors_[PartitionOf(position)].final_until;
    until = std::max(until, position.offset());
  }
  for (const v1::Position& origin : history.origin()) {
    Cursor& cursor = cursors_[PartitionOf(origin)];
    cursor.applied = std::max(cursor.applied, origin.offset());
  }
  for (const v1::Position& floor : progress.floor()) {
    Cursor& cursor = cursors_[PartitionOf(floor)];
    cursor.floor = floor.offset();
    cursor.floor_anchor = Anchor::Of(floor);
  }
  for (const auto& [partition, extent] : extents) {
    Cursor& cursor = cursors_[partition];
    cursor.end_at_open = extent.end;
    cursor.reached_end = false;
    cursor.probe.reset();
    cursor.NoteEnd(extent.end, clock_);
    cursor.judged_until = progress.caught_up() ? 0 : kNever;  // history has no causes
    cursor.rejected_until = rejects_ ? 0 : kNever;
  }
  for (const v1::Position& until : progress.rejected_until()) {
    if (rejects_) cursors_[PartitionOf(until)].rejected_until = until.offset();
  }
  for (const v1::Position& from : UnjudgedFrom(progress)) {
    if (progress.caught_up()) cursors_[PartitionOf(from)].judged_until = from.offset();
  }
  KITH_RETURN_IF_ERROR(Seek(extents));
  return tombstones_.CheckNotTooOld(cursors_, clock_, Empty() || options_.accept_old_state);
}

bool Feed::IsPast(Time time, Time read_at) const {
  return std::ranges::all_of(cursors_, [&](const Entry& entry) {
    return entry.second.IsPast(time, read_at, options_.hold);
  });
}

void Feed::Settle(absl::FunctionRef<void()> step) {
  Facts& facts = engine_.mutable_facts();
  facts.SetToday(clock_);
  facts.Settle([&](Time time, Time read_at) { return IsPast(time, read_at); });
  for (const auto& [topic, reader] : readers_) {
    if (!reader->mapped() || !reader->mapping()->whole_snapshots) continue;
    const std::optional<SnapshotSpan> last = LastSnapshot(Logs(), topic);
    if (!last || swept_[topic] == last->began || !IsPast(last->ended, Time::min())) continue;
    step();
    facts.EndAllBefore(swept_[topic] = last->began, Origin::Of(topic, 0),
                       options_.mappings.Fingerprint(topic));
    step();
  }
}

ProfileSet Feed::EndCatchUp() {
  Settle([] {});
  Facts& facts = engine_.mutable_facts();
  facts.Flush();
  for (const ProfileId id : facts.changes().profiles) moved_.Insert(id);
  for (const FriendshipChange& change : facts.changes().friendships) {
    moved_.Insert(change.a);
    moved_.Insert(change.b);
  }
  live_ = true;
  // Nothing says that a profile or an opt-out is on its way, except that it may be.
  const bool may_follow = std::ranges::any_of(readers_, [](const auto& entry) {
    const Mapping* const mapping = entry.second->mapping();
    return !mapping || (mapping->rows == Rows::kDeclarations && mapping->Has(Field::kOptOut));
  });
  facts.SetLive(true, may_follow ? options_.hold : Duration());
  return std::exchange(moved_, {});
}

absl::StatusOr<bool> Feed::Watch() {
  KITH_ASSIGN_OR_RETURN(const std::optional<InputWatch::Look> look,
                        watch_.Turn(clock_, [&] { return offsets(); }));
  if (!look) return false;
  if (look->clears_doubt) KITH_RETURN_IF_ERROR(watch_.DoubtIfUnavailable(Reassign(look->extents)));
  if (look->extents.size() != cursors_.size()) watch_.Doubt();
  for (const auto& [partition, applied] : look->applied) {
    const auto extent = look->extents.find(partition);
    if (extent == look->extents.end() || extent->second.end < applied) watch_.Doubt();
    if (watch_.in_doubt()) return false;
    cursors_.at(partition).NoteEnd(extent->second.end, look->asked);
  }
  return true;
}

absl::Status Feed::Reassign(const Extents& extents) {
  for (const auto& [partition, extent] : extents) {
    const auto [entry, added] = cursors_.try_emplace(partition);
    if (!added) continue;
    Log("reading the new partition {} of {}", partition.index, partition.topic);
    entry->second.rejected_until = rejects_ ? 0 : kNever;
  }
  return Seek(extents);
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
    // Rereading finds the rejections that were not published, and whom unjudged events were about.
    const std::int64_t anchor = cursor.last.offset < 0 ? cursor.applied : cursor.last.offset;
    cursor.read = starts[partition] = std::max(
        first, std::min({anchor, cursor.rejected_until, live_ ? kNever : cursor.judged_until}));
    cursor.at_end = false;
    KITH_RETURN_IF_ERROR(Prepare(entry));
    assigned_.push_back(&entry);
  }
  KITH_RETURN_IF_ERROR(broker_.Assign(starts));
  watch_.Trust(clock_);
  return absl::OkStatus();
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
  cursor.origin = Origin::Of(partition.topic, partition.index);
  cursor.compacted = tombstones_.IsCompacted(partition.topic);
  if (cursor.snapshots.has_newest_time())
    cursor.source_time = FromNanos(cursor.snapshots.newest_time());
  if (!reader->mapped() || !reader->mapping()->whole_snapshots) return absl::OkStatus();
  for (const auto& [other, unused] : cursors_) {
    if (other.topic == partition.topic || Origin::Of(other.topic, 0).topic != cursor.origin.topic)
      continue;
    return Failure(
        "snapshots=whole cannot tell the facts of {} from those of {}. Rename one of the topics",
        partition.topic, other.topic);
  }
  return absl::OkStatus();
}

absl::StatusOr<Feed::Polled> Feed::Poll(Duration wait, std::size_t most, const Slice& slice,
                                        absl::FunctionRef<void()> step) {
  new_records_ = 0;
  std::optional<Duration> waited;
  const bool reads = !watch_.in_doubt() && rejections_.size() < kMaxWaitingRejections;
  KITH_RETURN_IF_ERROR(
      watch_.DoubtIfUnavailable(broker_.Poll(wait, reads ? most : 0, [&](const Fetched& record) {
        if (!waited) waited = slice.elapsed();
        return Take(*assigned_[record.partition], record, step);
      })));
  for (auto& [partition, cursor] : cursors_) cursor.NoteDrained();
  tombstones_.NoteRead(cursors_);
  return Polled{new_records_, waited ? *waited : slice.elapsed()};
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
  const bool unjudged = !live_ && record.offset >= cursor.judged_until;
  if (!is_new && !unreported && !unjudged) return absl::OkStatus();

  // A record from a clock that is ahead comes just after the one before it.
  const std::optional<Time> stamped = TimestampOf(record, clock_);
  if (stamped && is_new) cursor.stamped = stamped;
  Reading& reading = ReadRecord(*cursor.reader, record, stamped.value_or(clock_));
  if (!stamped) {
    for (Event& event : reading.events) {
      if (event.stamp.time == clock_ && !event.timed)
        event.stamp.time = cursor.stamped.value_or(clock_);
    }
  }
  if (!reading.remark.empty()) Warn("{}: {}", partition.topic, reading.remark);
  if (cursor.compacted && cursor.columns != 0) RefusePartial(reading);
  if (cursor.compacted && cursor.columns == 0)
    RefuseAgeless(record, engine_.state().facts(), clock_, reading);
  if (is_new) Apply(cursor, record, reading, step);
  if (unjudged) NoteUnjudged(reading);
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

void Feed::NoteUnjudged(const Reading& reading) {
  using enum Event::Kind;
  for (const Event& event : reading.events) {
    const bool makes_no_tie =
        event.kind == kInteraction && !engine_.options().tie_source.from_interactions;
    if (makes_no_tie || event.kind == kRelationshipDeclared) continue;
    for (const std::string_view name : {event.id, event.other}) {
      if (const ProfileId id = engine_.state().names().Find(name); id != kNobody) moved_.Insert(id);
    }
  }
}

void Feed::Apply(Cursor& cursor, const Fetched& record, Reading& reading,
                 absl::FunctionRef<void()> step) {
  if (cursor.columns != 0) {
    NoteRecord(record, reading, cursor.snapshots);
    cursor.heard_at = live_ ? clock_ : std::min(clock_, cursor.stamped.value_or(clock_));
  }
  if (std::exchange(in_snapshot_rows_, reading.from_snapshot()) != reading.from_snapshot()) step();
  PlaceEvents(cursor.origin, record, reading, cursor.snapshots);
  for (Event& event : reading.events) {
    const bool final = event.kind == Event::Kind::kProfileDeleted &&
                       record.offset < cursor.final_until && !event.scheduled;
    if (final) event.due = Time::max();
    if (final || cursor.columns == 0) {
      engine_.Apply(event);
    } else {
      // A tombstone has Kafka's time, which is ahead of the database's.
      if (record.value || !cursor.snapshots.has_newest_time())
        cursor.source_time = std::max(cursor.source_time, event.stamp.time);
      engine_.mutable_facts().ApplyRow(event, cursor.columns, options_.hold, cursor.heard_at);
    }
  }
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

std::vector<PartitionLog> Feed::Logs() const {
  std::vector<PartitionLog> logs;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.columns != 0) logs.push_back({partition.topic, &cursor.snapshots});
  }
  return logs;
}

std::optional<std::string> Feed::AwaitedTopic() const {
  return kith::AwaitedTopic(Logs(), std::ranges::all_of(cursors_, [](const Entry& entry) {
                              return entry.second.drained_at >=
                                     entry.second.heard_at + kSnapshotRest;
                            }));
}

Cause Feed::CauseOfUnjudged() const {
  bool snapshot = false;
  for (const auto& [partition, cursor] : cursors_) {
    const std::int64_t news_until =
        cursor.columns != 0 ? cursor.snapshots.news_until() : cursor.last.offset + 1;
    if (news_until > cursor.judged_until) return Cause::kGraph;
    snapshot |= cursor.snapshots.rows_until() > cursor.judged_until;
  }
  return snapshot ? Cause::kBackfill : Cause::kGraph;
}

Positions Feed::applied() const {
  Positions positions;
  for (const auto& [partition, cursor] : cursors_) {
    v1::Position* position = AddPosition(positions, partition, cursor.applied);
    if (cursor.last.offset < 0) continue;
    position->set_anchor_offset(cursor.last.offset);
    position->set_anchor_timestamp(cursor.last.timestamp_ms);
    if (const std::int64_t sane = Nanos(cursor.stamped.value_or(Time())) / 1'000'000;
        sane != cursor.last.timestamp_ms) {
      position->set_sane_timestamp(sane);
    }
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

void Feed::Describe(v1::StoreHeader& header) {
  *header.mutable_positions() = applied();
  *header.mutable_final_deletions() = FinalDeletions();
  described_ = offsets();
  tombstones_.Describe(header);
}

void Feed::Describe(v1::ShardProgress& progress) const {
  *progress.mutable_final_deletions() = FinalDeletions();
}

v1::Places Feed::FinalDeletions() const {
  v1::Places places;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.final_until > 0)
      AddPosition(*places.mutable_positions(), partition, cursor.final_until);
  }
  return places;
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
    AddPosition(*progress.mutable_rejected_until(), partition, cursor.rejected_until);
  }
}

}  // namespace kith
