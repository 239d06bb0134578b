#include "stream/codec/json_rows.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace kith {
namespace {

using enum Field;
using Pick = JsonColumns::Pick;

auto IdsOf(const Row& row) {
  const auto [low, high] = std::minmax(row.cells[kA], row.cells[kB]);
  return std::tuple(low, high, row.cells[kId]);
}

// For a column that may not be null, and whose old value it was not told, Debezium sends a zero.
bool AreStandIns(const Row& row) {
  return std::ranges::all_of(std::array{kA, kB, kId}, [&](Field field) {
    return row.cells[field].find_first_not_of("0-") == std::string::npos;
  });
}

FeedPhase PhaseOf(const RowChange& change) {
  const std::string_view mark = change.snapshot;
  if (mark.empty() || mark == "false" || mark == "incremental") {
    return change.op == 'r' ? FeedPhase::kLooseSnapshot : FeedPhase::kChange;
  }
  if (change.op != 'r' && change.op != 'c') return FeedPhase::kChange;
  if (mark == "last") return FeedPhase::kEndOfSnapshot;
  return mark == "last_in_data_collection" ? FeedPhase::kEndOfTable : FeedPhase::kSnapshot;
}

absl::Status OldIdsUnknown(std::string_view what) {
  return BadInput(
      "this {} does not say whose row it was. Give the table REPLICA IDENTITY FULL, or make the "
      "mapped ids its primary key",
      what);
}

}  // namespace

absl::Status JsonRows::Read(Bytes key, Bytes value, Reading& reading) {
  columns_.Clear();
  if (!value) return ReadTombstone(key, reading.events);
  KITH_ASSIGN_OR_RETURN(const std::string_view json, Unframed(*value));
  if (json.size() < value->size() && !json.starts_with('{')) {
    return BadInput("--columns maps JSON, and this is Avro or protobuf");
  }
  KITH_ASSIGN_OR_RETURN(const Contents contents, values_.Open(json));
  if (contents.binary) return BadInput("--columns maps JSON, and this CloudEvent holds none");
  if (contents.change) return ReadChange(*contents.change, key, reading);
  if (!contents.object) return ReadTombstone(key, reading.events);

  absl::Status status = ReadRow(*contents.object, Pick::kRow, reading.events);
  for (Event& event : reading.events) {
    if (contents.time && !std::exchange(event.timed, true)) event.stamp.time = *contents.time;
    if (event.kind == Event::Kind::kInteraction && !event.timed && !event.weight) {
      status.Update(BadInput("an interaction needs a time: give `time` in --columns"));
    }
  }
  return status;
}

absl::Status JsonRows::CheckColumnsSeen() const {
  const std::vector<std::string> unseen = columns_.Unseen();
  if (unseen.empty()) return absl::OkStatus();
  return BadInput("no record has `{}`, which --columns names", fmt::join(unseen, "` or `"));
}

absl::Status JsonRows::ReadRow(JsonObject object, Pick pick, std::vector<Event>& events) {
  absl::Status status = columns_.Fill(object, pick, row_);
  const bool unreadable = !status.ok();
  const absl::Status read = reader_.Read(row_, events);
  // A record that the mapping skips may have any shape.
  if (read.ok() && events.empty()) return row_.cells[kOp].empty() ? status : read;
  if (unreadable && !reader_.protects()) events.clear();
  status.Update(read);
  return status;
}

absl::Status JsonRows::ReadTombstone(Bytes key, std::vector<Event>& events) {
  if (!key || mapping().rows == Rows::kInteractions) return absl::OkStatus();
  if (FindIdsInKey(*key)) return reader_.ReadDeletion(old_, events);
  // With a surrogate key, the delete before it has said all that can be said.
  if (Unframed(*key).value_or("").starts_with('{')) return absl::OkStatus();
  return BadInput(
      "a tombstone whose key is not a JSON object. If the key is the profile's id, give "
      "keyed_by_id=true in --columns");
}

absl::Status JsonRows::ReadChange(const RowChange& change, Bytes key, Reading& reading) {
  if (change.op == 'm') return absl::OkStatus();
  reading.phase = PhaseOf(change);
  reading.connector = change.connector;
  if (change.op == 't') {
    return BadInput(
        "the table was truncated, which does not say what it held. Kith keeps those facts: delete "
        "rows instead, or start afresh");
  }
  Time time = Time::min();
  if (const auto ms = change.source_ms; ms > 0) {  // some snapshots say 0
    KITH_ASSIGN_OR_RETURN(time, TimeFromUnix(*ms / 1000, *ms % 1000 * 1'000'000));
  }
  const bool interactions = mapping().rows == Rows::kInteractions;
  if (interactions && change.op != 'c' && change.op != 'r') return absl::OkStatus();
  if (change.op == 'd' && !FindOldIds(change, key)) return OldIdsUnknown("delete");
  if (interactions && reading.from_snapshot() && !mapping().Has(kTime) && !mapping().Has(kWeight)) {
    return BadInput("a snapshot does not say when an interaction was: give `time` in --columns");
  }
  const absl::Status status = change.op == 'd' ? reader_.ReadDeletion(old_, reading.events)
                                               : ReadAfter(change, key, reading.events);

  for (Event& event : reading.events) {
    event.from_snapshot = reading.from_snapshot();
    // A row that is sent again, as by a later snapshot, is still one interaction.
    if (interactions && key) event.stamp.position = StableHash(*key) >> 1 | 1;
    if (interactions && event.timed) continue;
    event.stamp.time = time;
    // Neither a snapshot nor an update tells when a profile was made.
    event.timed = time != Time::min() && !event.from_snapshot &&
                  (event.kind != Event::Kind::kProfileCreated || change.op == 'c');
  }
  return status;
}

absl::Status JsonRows::ReadAfter(const RowChange& change, Bytes key, std::vector<Event>& events) {
  if (!change.after) return BadInput("Debezium's `after` must be an object");
  absl::Status status = ReadRow(*change.after, Pick::kDatabaseRow, events);
  if (change.op != 'u' || events.empty()) return status;
  if (FindOldIds(change, key)) {
    if (IdsOf(old_) != IdsOf(row_)) status.Update(reader_.ReadDeletion(old_, events));
  } else if (key && reader_.of_pairs()) {
    status.Update(OldIdsUnknown("update"));
  }
  return status;
}

bool JsonRows::FindOldIds(const RowChange& change, Bytes key) {
  const bool told = change.before && columns_.Fill(*change.before, Pick::kIds, old_).ok();
  if (told && !AreStandIns(old_)) return true;
  // A file has no keys to say whether a profile's id really is 0.
  return key ? FindIdsInKey(*key) : told && old_.cells[kId] == "0";
}

bool JsonRows::FindIdsInKey(std::string_view key) {
  if (mapping().keyed_by_id) {
    old_.cells[kId] = key;
    return !reader_.of_pairs();
  }
  const absl::StatusOr<Contents> contents = keys_.Open(Unframed(key).value_or(""));
  return contents.ok() && contents->object &&
         columns_.Fill(*contents->object, Pick::kIds, old_).ok();
}

}  // namespace kith
