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

void Reading::OrderAfterSnapshots(std::optional<Time>& newest) {
  for (Event& event : events) {
    if (event.kind == Event::Kind::kInteraction || event.stamp.time == Time::min()) continue;
    if (from_snapshot()) newest = std::max(newest, std::optional(event.stamp.time));
    if (newest) event.stamp.time = std::max(event.stamp.time, *newest);
  }
}

RecordReader::RecordReader() = default;
RecordReader::~RecordReader() = default;

absl::StatusOr<std::unique_ptr<RecordReader>> RecordReader::Create(std::vector<Mapping> mappings) {
  std::unique_ptr<RecordReader> reader(new RecordReader);
  if (mappings.empty()) return reader;
  if (mappings.size() > 1) {
    return WrongCall("--columns maps both pairs and profiles: put `NAME:` before each mapping");
  }
  KITH_ASSIGN_OR_RETURN(mappings[0].rows, RowsOf(mappings[0]));
  reader->rows_ = std::make_unique<JsonRows>(std::move(mappings[0]));
  return reader;
}

Reading& RecordReader::Read(Bytes key, Bytes value) {
  Clear();
  if (rows_) {
    reading_.fault = rows_->Read(key, value, reading_);
  } else if (value) {
    Take(events_.FromRecord(*value));
  }
  return reading_;
}

Reading& RecordReader::ReadLine(std::string_view json) {
  if (rows_) return Read(std::nullopt, json);
  Clear();
  Take(events_.FromJson(json));
  return reading_;
}

std::string RecordReader::Describe() const {
  return rows_ ? rows_->mapping().Describe() : "Kith's own events";
}

absl::Status RecordReader::CheckColumnsSeen() const {
  return rows_ ? rows_->CheckColumnsSeen() : absl::OkStatus();
}

void RecordReader::Clear() {
  reading_.events.clear();
  reading_.fault = absl::OkStatus();
  reading_.phase = FeedPhase::kUnknown;
  reading_.connector = {};
}

void RecordReader::Take(const absl::StatusOr<Event>& event) {
  if (event.ok()) {
    reading_.events.push_back(*event);
  } else {
    reading_.fault = event.status();
  }
}

}  // namespace kith
