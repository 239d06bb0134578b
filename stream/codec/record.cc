#include "stream/codec/record.h"

#include <algorithm>

#include "stream/codec/json_rows.h"

namespace kith {
namespace {

absl::StatusOr<Rows> RowsOf(const Mapping& mapping) {
  if (!mapping.Has(Field::kA) && !mapping.Has(Field::kId)) {
    return WrongCall("for JSON, --columns must give `a` and `b`, or `id`");
  }
  if (mapping.rows) return *mapping.rows;
  if (mapping.Has(Field::kA)) return mapping.RowsOfPairs();
  if (mapping.attributes.empty() && !mapping.Has(Field::kCreatedAt) && mapping.HasDeclarations()) {
    return WrongCall(
        "--columns must say whether deleting such a row erases the profile (rows=profiles), or "
        "only withdraws what it declared (rows=declarations)");
  }
  return Rows::kProfiles;
}

}  // namespace

RecordReader::RecordReader() = default;
RecordReader::~RecordReader() = default;

absl::StatusOr<std::unique_ptr<RecordReader>> RecordReader::Create(std::vector<Mapping> mappings) {
  std::unique_ptr<RecordReader> reader(new RecordReader);
  if (mappings.empty()) return reader;
  if (mappings.size() > 1) {
    return WrongCall("--columns maps both pairs and profiles: put `NAME:` before each mapping");
  }
  KITH_ASSIGN_OR_RETURN(mappings[0].rows, RowsOf(mappings[0]));
  if (mappings[0].whole_snapshots && mappings[0].rows != Rows::kFriendships &&
      mappings[0].rows != Rows::kProfiles) {
    return WrongCall("snapshots=whole is for friendships and profiles");
  }
  reader->rows_ = std::make_unique<JsonRows>(std::move(mappings[0]));
  return reader;
}

Reading& RecordReader::Read(Bytes key, Bytes value, Time now) {
  Clear();
  if (rows_) {
    reading_.fault = rows_->Read(key, value, now, reading_);
  } else if (value) {
    Take(events_.FromRecord(*value), now);
  }
  return reading_;
}

Reading& RecordReader::ReadLine(std::string_view json, Time now) {
  if (rows_) return Read(std::nullopt, json, now);
  Clear();
  Take(events_.FromJson(json), now);
  return reading_;
}

const Mapping* RecordReader::mapping() const { return rows_ ? &rows_->mapping() : nullptr; }

std::string RecordReader::Describe() const {
  return rows_ ? rows_->mapping().Describe() : "Kith's own events";
}

absl::Status RecordReader::CheckColumnsSeen() const {
  return rows_ ? rows_->CheckColumnsSeen() : absl::OkStatus();
}

void RecordReader::Clear() {
  reading_.events.clear();
  reading_.fault = absl::OkStatus();
  if (!rows_) return;
  reading_ = {.events = std::move(reading_.events), .fault = {}, .connector = {}};
}

void RecordReader::Take(const absl::StatusOr<Event>& event, Time now) {
  reading_.fault = event.ok() ? CheckNotAhead(event->stamp.time, now) : event.status();
  if (reading_.fault.ok()) return reading_.events.push_back(*event);
  Event remains = events_.remains();
  if (!CheckNotAhead(remains.stamp.time, now).ok()) {
    remains.timed = false;
    remains.stamp = {};
  }
  Salvage(remains);
}

// Keeps what protects somebody: an erasure, an opt-out or an age.
void RecordReader::Salvage(Event event) {
  using enum Event::Kind;
  if (event.kind == kProfileCreated) {
    event.attributes = ages_ = AgesAmong(event.attributes);
    event.merges = true;
  }
  const bool withholds =
      (event.kind == kConsentChanged || event.kind == kActivityChanged) && !event.allowed;
  if ((withholds || event.kind == kProfileDeleted || !event.attributes.empty()) &&
      Check(event).ok()) {
    reading_.events.push_back(event);
  }
}

}  // namespace kith
