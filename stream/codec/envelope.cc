#include "stream/codec/envelope.h"

#include <algorithm>
#include <charconv>

#include <absl/strings/escaping.h>

#include "base/limits.h"
#include "stream/codec/json_mender.h"

namespace kith {
namespace {

using Text = std::string_view;

absl::Status TooDeep() { return BadInput("JSON nested more than {} deep", kMaxJsonDepth); }

absl::StatusOr<JsonValue> ParseWith(simdjson::dom::parser& parser, Text json) {
  JsonValue value;
  const simdjson::error_code error = parser.parse(json.data(), json.size()).get(value);
  if (error == simdjson::SUCCESS) return value;
  if (error == simdjson::DEPTH_ERROR) return TooDeep();
  return BadInput("not a JSON object: {}", simdjson::error_message(error));
}

// What Kafka Connect's {"schema":…,"payload":…} holds, if the value is that.
std::optional<JsonValue> PayloadOf(JsonValue value) {
  JsonObject object;
  if (value.get(object) != simdjson::SUCCESS || object.size() != 2 ||
      !FieldOf<JsonValue>(object, "schema")) {
    return std::nullopt;
  }
  return FieldOf<JsonValue>(object, "payload");
}

// In a CloudEvent, every field of Debezium's `source` is text.
std::optional<std::int64_t> NumberOf(JsonObject object, Text name) {
  const std::optional<Text> text = FieldOf<Text>(object, name);
  if (!text) return FieldOf<std::int64_t>(object, name);
  std::int64_t number = 0;
  const bool valid = std::from_chars(text->begin(), text->end(), number).ec == std::errc();
  return valid ? std::optional(number) : std::nullopt;
}

Text SnapshotOf(JsonObject object, Text name) {
  if (const auto text = FieldOf<Text>(object, name)) return *text;
  return FieldOf<bool>(object, name) == true ? "true" : "false";
}

// Reads Debezium's `source`, whose fields a CloudEvent has under other names.
struct SourceFields {
  Text time, snapshot, name, lsn, file, pos, row, ord;
};
constexpr SourceFields kSource = {"ts_ms", "snapshot", "name", "lsn", "file", "pos", "row", "ord"};
constexpr SourceFields kCloudSource = {"iodebeziumtsms", "iodebeziumsnapshot", "iodebeziumname",
                                       "iodebeziumlsn",  "iodebeziumfile",     "iodebeziumpos",
                                       "iodebeziumrow",  "iodebeziumord"};

void ReadSource(JsonObject source, const SourceFields& fields, RowChange& change) {
  change.source_ms = NumberOf(source, fields.time);
  change.snapshot = SnapshotOf(source, fields.snapshot);
  change.connector = FieldOf<Text>(source, fields.name).value_or("");
  if (const auto lsn = NumberOf(source, fields.lsn)) {  // PostgreSQL
    change.log_place = *lsn;
  } else if (const auto file = FieldOf<Text>(source, fields.file)) {  // MySQL and MariaDB
    // Each row of an event takes a byte or more, so their sum stays short of the next event.
    std::uint64_t number = 0;
    std::from_chars(file->begin() + (file->find_last_not_of("0123456789") + 1), file->end(),
                    number);
    change.log_place = (number << 32) + NumberOf(source, fields.pos).value_or(0) +
                       NumberOf(source, fields.row).value_or(0);
  } else if (const auto ord = NumberOf(source, fields.ord);
             ord >= 0 && change.source_ms) {  // MongoDB
    change.log_place = (static_cast<std::uint64_t>(*change.source_ms / 1000) << 16) +
                       std::min<std::int64_t>(*ord, 0xffff);
  }
  if (change.log_place == 0U) change.log_place.reset();
}

}  // namespace

EnvelopeOpener::EnvelopeOpener() {
  for (simdjson::dom::parser* parser :
       {&parser_, &payload_parser_, &data_parser_, &before_parser_, &after_parser_}) {
    // If this fails for want of memory, so will the first parse, which reports it. simdjson counts
    // the document as a level.
    [[maybe_unused]] const auto error = parser->allocate(1024, kMaxJsonDepth + 1);
  }
}

absl::StatusOr<const Contents*> EnvelopeOpener::Open(Text json) {
  contents_ = {};
  if (json.size() > kMaxRecordBytes)
    contents_.fault = BadInput("longer than {} bytes", kMaxRecordBytes);
  if (json.size() > kMaxSalvagedBytes) return contents_.fault;
  const absl::StatusOr<JsonValue> value = Parse(json);
  absl::Status status = value.ok() ? Unwrap(*value) : value.status();
  if (status.ok() && contents_.object && FieldOf<Text>(*contents_.object, "specversion")) {
    status = OpenCloudEvent(*contents_.object);
  }
  if (status.ok()) return &contents_;
  schema_.clear();  // which the caller has not been told
  return contents_.fault.ok() ? status : contents_.fault;
}

absl::StatusOr<JsonValue> EnvelopeOpener::ParseOrMend(simdjson::dom::parser& parser, Text json) {
  absl::StatusOr<JsonValue> value = ParseWith(parser, json);
  if (value.ok()) return value;
  absl::StatusOr<JsonValue> mended = ParseWith(parser, MendJson(json));
  if (!mended.ok()) return value;
  if (value.status() == TooDeep()) contents_.fault.Update(value.status());
  return mended;
}

absl::Status EnvelopeOpener::Unwrap(JsonValue value) {
  contents_.object.reset();
  if (value.is_null()) return absl::OkStatus();
  JsonObject object;
  if (value.get(object) != simdjson::SUCCESS) return BadInput("not a JSON object");

  // Others' JSON may have an `op` and a `source` too, but not with these values.
  const std::optional<Text> op = FieldOf<Text>(object, "op");
  if (op && op->size() == 1 && Text("crudtm").find(*op) != Text::npos) {
    RowChange change{.op = op->front()};
    if (const auto source = FieldOf<JsonObject>(object, "source"))
      ReadSource(*source, kSource, change);
    if (change.source_ms || FieldOf<JsonObject>(object, "after") ||
        FieldOf<JsonValue>(object, "before")) {
      return ReadRows(object, contents_.change.emplace(change));
    }
  }
  contents_.object = object;
  return absl::OkStatus();
}

absl::Status EnvelopeOpener::ReadRows(JsonObject rows, RowChange& change) {
  const auto read = [&](Text name, simdjson::dom::parser& parser, std::optional<JsonObject>& row) {
    std::optional<JsonValue> value = FieldOf<JsonValue>(rows, name);
    if (Text text; value && value->get(text) == simdjson::SUCCESS) {
      change.documents = true;
      KITH_ASSIGN_OR_RETURN(value, ParseOrMend(parser, text));
    }
    if (JsonObject object; value && value->get(object) == simdjson::SUCCESS) row = object;
    return absl::OkStatus();
  };
  KITH_RETURN_IF_ERROR(read("before", before_parser_, change.before));
  return read("after", after_parser_, change.after);
}

// Each record repeats its table's schema, which is most of it. Those bytes are compared with the
// last record's, and not parsed again.
absl::StatusOr<JsonValue> EnvelopeOpener::Parse(Text json) {
  if (!schema_.empty() && json.starts_with(schema_) && json.ends_with('}')) {
    if (absl::StatusOr<JsonValue> payload = ParsePayload(json); payload.ok()) {
      contents_.same_schema = true;
      return payload;
    }
  }
  schema_.clear();
  KITH_ASSIGN_OR_RETURN(const JsonValue value, ParseOrMend(parser_, json));
  const std::optional<JsonValue> payload = PayloadOf(value);
  if (!payload) return value;
  contents_.schema = FieldOf<JsonObject>(value.get_object().value_unsafe(), "schema");

  constexpr Text kPayloadKey = R"("payload":)";
  const std::size_t key = json.find(kPayloadKey);
  schema_ =
      key == Text::npos || !json.ends_with('}') ? "" : json.substr(0, key + kPayloadKey.size());
  // If the rest is one whole value, that key was the outer one, and the last.
  if (!schema_.empty() && !ParsePayload(json).ok()) schema_.clear();
  return *payload;
}

absl::StatusOr<JsonValue> EnvelopeOpener::ParsePayload(Text json) {
  return ParseWith(payload_parser_, json.substr(schema_.size(), json.size() - schema_.size() - 1));
}

absl::Status EnvelopeOpener::OpenCloudEvent(JsonObject event) {
  contents_.object.reset();
  if (const auto time = FieldOf<Text>(event, "time")) {
    if (const absl::StatusOr<Time> parsed = ParseTime(*time); parsed.ok()) {
      contents_.time = *parsed;
    } else {
      contents_.fault.Update(BadInput("the CloudEvent's `time`: {}", MessageOf(parsed.status())));
    }
  }
  std::optional<JsonValue> data = FieldOf<JsonValue>(event, "data");
  std::optional<Text> text = FieldOf<Text>(event, "data");
  if (const auto encoded = FieldOf<Text>(event, "data_base64")) {
    if (!absl::Base64Unescape({encoded->data(), encoded->size()}, &data_)) {
      return BadInput("the CloudEvent's `data_base64` is not base64");
    }
    if (!data_.starts_with('{')) {
      contents_.binary = data_;
      return absl::OkStatus();
    }
    text = data_;
  }
  if (text) {
    KITH_ASSIGN_OR_RETURN(data, ParseOrMend(data_parser_, *text));
  }
  if (!data || data->is_null()) return BadInput("the CloudEvent has no `data`");
  const std::optional<JsonValue> payload = PayloadOf(*data);
  if (payload) {
    contents_.schema = FieldOf<JsonObject>(data->get_object().value_unsafe(), "schema");
    contents_.same_schema = false;
  }
  KITH_RETURN_IF_ERROR(Unwrap(payload.value_or(*data)));
  const Text op = FieldOf<Text>(event, "iodebeziumop").value_or("");
  if (op.empty() || !contents_.object) return absl::OkStatus();
  ReadSource(event, kCloudSource, contents_.change.emplace(RowChange{.op = op.front()}));
  return ReadRows(*std::exchange(contents_.object, std::nullopt), *contents_.change);
}

}  // namespace kith
