#include "stream/codec/json_rows.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "stream/codec/record_key.h"

namespace kith {
namespace {

using enum Field;
using Pick = JsonColumns::Pick;

auto IdsOf(const Row& row) {
  const auto [low, high] = std::minmax(row.cells[kA], row.cells[kB]);
  return std::array{low, high, row.cells[kId]};
}

// For a column that may not be null, and whose old value it was not told, Debezium sends a zero.
bool HasStandIn(const Row& row) {
  return std::ranges::any_of(std::array{kA, kB, kId}, [&](Field field) {
    const bool mapped =
        field == kId ? row.cells[kA].empty() && row.cells[kB].empty() : row.cells[kId].empty();
    return mapped && row.cells[field].find_first_not_of("0-") == std::string::npos;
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

absl::Status JsonRows::Read(Bytes key, Bytes value, Time now, Reading& reading) {
  columns_.Clear();
  now_ = now;
  if (!value) return ReadTombstone(key, reading.events);
  KITH_ASSIGN_OR_RETURN(const std::string_view json, Unframed(*value));
  if (json.size() < value->size() && !json.starts_with('{')) {
    return BadInput("--columns maps JSON, and this is Avro or protobuf");
  }
  KITH_ASSIGN_OR_RETURN(const Contents* contents, values_.Open(json));
  if (contents->binary) return BadInput("--columns maps JSON, and this CloudEvent holds none");
  if (const auto row = contents->change ? contents->change->after : contents->object)
    columns_.FindAges(*row);
  columns_.LearnTypes(*contents, false);
  if (contents->schema && !said_default_ && !columns_.defaulted().empty()) {
    said_default_ = true;
    reading.remark = fmt::format(
        "`{}` may be null and has a default, which the JSON converter sends in its place unless "
        "the "
        "connector has value.converter.replace.null.with.default=false",
        columns_.defaulted());
  }

  absl::Status status = contents->fault;
  status.Update(ReadContents(*contents, key, reading));
  if (!contents->fault.ok() && !reader_.protects()) reading.events.clear();
  return status;
}

absl::Status JsonRows::ReadContents(const Contents& contents, Bytes key, Reading& reading) {
  if (contents.change) return ReadChange(*contents.change, key, reading);
  if (!contents.object) return ReadTombstone(key, reading.events);

  absl::Status status = ReadRow(*contents.object, Pick::kRow, key, reading.events);
  reading.lacking = columns_.lacking();
  for (Event& event : reading.events) {
    if (contents.time && event.stamp.time == Time::min()) {
      const absl::Status ahead = CheckNotAhead(*contents.time, now_);
      status.Update(ahead);
      event.timed = ahead.ok();
      if (ahead.ok()) event.stamp.time = *contents.time;
    }
    if (event.kind == Event::Kind::kInteraction && !event.timed && !event.weight) {
      status.Update(BadInput("an interaction needs a time: give `time` in --columns"));
    }
  }
  if (!status.ok() && !reader_.protects()) reading.events.clear();
  return status;
}

absl::Status JsonRows::CheckColumnsSeen() const {
  const std::vector<std::string> unseen = columns_.Unseen();
  if (unseen.empty()) return absl::OkStatus();
  return BadInput("no record has `{}`, which --columns names", fmt::join(unseen, "` or `"));
}

absl::Status JsonRows::ReadRow(JsonObject object, Pick pick, Bytes key,
                               std::vector<Event>& events) {
  absl::Status status = columns_.Fill(object, pick, now_, row_);
  if (key && mapping().keyed_by_id && !row_.cells[kId].empty() && *key != row_.cells[kId]) {
    keys_are_not_ids_ = IdInKey(*key) != row_.cells[kId];
  } else if (key) {
    keys_are_not_ids_ = false;
  }
  const bool unreadable = !status.ok();
  const absl::Status read = reader_.Read(row_, now_, events);
  // A record that the mapping skips may have any shape.
  if (read.ok() && events.empty()) return row_.cells[kOp].empty() ? status : read;
  if (unreadable && !reader_.protects()) events.clear();
  status.Update(read);
  return status;
}

absl::Status JsonRows::ReadTombstone(Bytes key, std::vector<Event>& events) {
  if (!key || mapping().rows == Rows::kInteractions) return absl::OkStatus();
  if (const std::size_t fields = FindIdsInKey(*key); fields > 0 && !keys_are_not_ids_) {
    KITH_RETURN_IF_ERROR(reader_.ReadDeletion(old_, events));
    if (!events.empty() && events.back().row == RowOp::kDelete && (fields > 1 || has_changes_))
      events.back().row = RowOp::kDeleteKey;
    return absl::OkStatus();
  }
  if (mapping().keyed_by_id) {
    return BadInput(
        "a tombstone whose key is not a profile's id, though --columns gives keyed_by_id");
  }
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
  reading.first_row = change.snapshot.starts_with("first");
  has_changes_ = true;
  if (change.op == 't') {
    return BadInput(
        "the table was truncated, which does not say what it held. Kith keeps those facts until a "
        "snapshot that --columns calls whole: give snapshots=whole, and take one");
  }
  absl::Status status;
  if (const auto ms = change.source_ms; ms > 0) {  // some snapshots say 0
    const absl::StatusOr<Time> time = TimeFromUnix(*ms / 1000, *ms % 1000 * 1'000'000);
    status = time.ok() ? CheckNotAhead(*time, now_) : time.status();
    if (status.ok()) reading.source_time = *time;
    if (!status.ok() && !reader_.protects()) return status;
  }
  if (reading.phase != FeedPhase::kLooseSnapshot) reading.log_place = change.log_place;
  reading.deletes = change.op == 'd';
  const bool interactions = mapping().rows == Rows::kInteractions;
  if (interactions && change.op != 'c' && change.op != 'r') return absl::OkStatus();
  if (change.op == 'd' && !FindOldIds(change, key)) return OldIdsUnknown("delete");
  if (interactions && reading.from_snapshot() && !mapping().Has(kTime) && !mapping().Has(kWeight)) {
    return BadInput("a snapshot does not say when an interaction was: give `time` in --columns");
  }
  status.Update(change.op == 'd' ? reader_.ReadDeletion(old_, reading.events)
                                 : ReadAfter(change, key, reading.events));

  for (Event& event : reading.events) {
    event.from_snapshot = reading.from_snapshot();
    // A row that is sent again, as by a later snapshot, is still one interaction.
    if (interactions && key) event.stamp.position = StableHash(*key) >> 1 | 1;
    if (interactions && event.timed) continue;
    event.stamp.time = reading.source_time;
    event.timed = reading.source_time != Time::min() && !event.from_snapshot;
    if (event.kind != Event::Kind::kProfileCreated) continue;
    // Neither a snapshot nor an update tells when a profile was made.
    event.restores &= event.timed;
    event.timed &= change.op == 'c' && event.row != RowOp::kNone;
    if (event.row == RowOp::kInsert && change.op != 'c' && !event.restores)
      event.row = RowOp::kUpdate;
  }
  return status;
}

absl::Status JsonRows::ReadAfter(const RowChange& change, Bytes key, std::vector<Event>& events) {
  if (!change.after) return BadInput("Debezium's `after` must be an object");
  absl::Status status =
      ReadRow(*change.after, change.documents ? Pick::kDocument : Pick::kDatabaseRow, key, events);
  if (!key && HasStandIn(row_))
    rows_with_zero_.insert(fmt::format("{}", fmt::join(IdsOf(row_), ",")));
  if (change.op != 'u' || events.empty()) return status;
  bool moved = false;
  if (FindOldIds(change, key)) {
    moved = IdsOf(old_) != IdsOf(row_);
    if (moved) status.Update(reader_.ReadDeletion(old_, events));
  } else if (key && reader_.of_pairs()) {
    status.Update(OldIdsUnknown("update"));
  }
  events.front().restores =
      events.front().row == RowOp::kInsert && (moved || reader_.deletes_softly());
  return status;
}

bool JsonRows::FindOldIds(const RowChange& change, Bytes key) {
  const bool told = change.before && columns_.Fill(*change.before, Pick::kIds, now_, old_).ok();
  if (told && !HasStandIn(old_)) return true;
  // A file has no keys to say whether an id really is 0.
  if (!key)
    return told && (old_.cells[kId] == "0" ||
                    rows_with_zero_.contains(fmt::format("{}", fmt::join(IdsOf(old_), ","))));

  // An id that is not in the key, and is told all the same, shows that the whole row is.
  const Row before = old_;
  if (FindIdsInKey(*key) > 0) return true;
  const auto is_zero = [&](Field field) {
    return before.cells[field].find_first_not_of("0-") == std::string::npos;
  };
  if (!told || (is_zero(kA) && is_zero(kB)) || KeyHasAnId(*key)) return false;
  old_ = before;
  return true;
}

std::size_t JsonRows::FindIdsInKey(std::string_view key) {
  const absl::StatusOr<const Contents*> contents = keys_.Open(Unframed(key).value_or(""));
  const std::optional<JsonObject> object = contents.ok() ? (*contents)->object : std::nullopt;
  if (object) columns_.LearnTypes(**contents, true);
  if (object && columns_.Fill(*object, Pick::kIds, now_, old_).ok()) return object->size();

  // MongoDB's key holds the document's id as JSON.
  const auto document = object && mapping().columns[kId] == "_id"
                            ? FieldOf<std::string_view>(*object, "id")
                            : std::nullopt;
  if (reader_.of_pairs() || (!document && !mapping().keyed_by_id)) return 0;
  key_id_ = IdInKey(document.value_or(key)).value_or("");
  old_.cells.fill({});
  old_.cells[kId] = key_id_;
  return key_id_.empty() ? 0 : 1;
}

bool JsonRows::KeyHasAnId(std::string_view key) {
  const absl::StatusOr<const Contents*> contents = keys_.Open(Unframed(key).value_or(""));
  if (!contents.ok() || !(*contents)->object) return true;  // for all that is known
  return std::ranges::any_of(std::array{kA, kB}, [&](Field field) {
    return FieldOf<JsonValue>(*(*contents)->object, mapping().columns[field]).has_value();
  });
}

}  // namespace kith
