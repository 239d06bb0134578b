#include "stream/codec/envelope.h"

#include <charconv>

#include <absl/strings/escaping.h>

#include "base/limits.h"

namespace kith {
namespace {

using Text = std::string_view;

absl::StatusOr<JsonValue> ParseWith(simdjson::dom::parser& parser, Text json) {
  JsonValue value;
  const simdjson::error_code error = parser.parse(json.data(), json.size()).get(value);
  if (error == simdjson::SUCCESS) return value;
  if (error == simdjson::DEPTH_ERROR)
    return BadInput("JSON nested more than {} deep", kMaxJsonDepth);
  if (error == simdjson::NUMBER_ERROR) return BadInput("a bad number: put a long id in quotes");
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
std::optional<std::int64_t> MillisecondsOf(JsonObject object, Text name) {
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

// Others' JSON may have an `op` and a `source` too, but not with these values.
std::optional<RowChange> ChangeOf(JsonObject object) {
  const std::optional<Text> op = FieldOf<Text>(object, "op");
  if (!op || op->size() != 1 || Text("crudtm").find(*op) == Text::npos) return std::nullopt;
  RowChange change{.op = op->front(),
                   .before = FieldOf<JsonObject>(object, "before"),
                   .after = FieldOf<JsonObject>(object, "after")};
  if (const auto source = FieldOf<JsonObject>(object, "source")) {
    change.source_ms = FieldOf<std::int64_t>(*source, "ts_ms");
    change.snapshot = SnapshotOf(*source, "snapshot");
    change.connector = FieldOf<Text>(*source, "name").value_or("");
  }
  const bool sure = change.source_ms || change.after || FieldOf<JsonValue>(object, "before");
  return sure ? std::optional(change) : std::nullopt;
}

absl::StatusOr<Contents> ContentsOf(JsonValue value) {
  if (value.is_null()) return Contents();
  JsonObject object;
  if (value.get(object) != simdjson::SUCCESS) return BadInput("not a JSON object");
  if (const auto change = ChangeOf(object)) return Contents{.change = change};
  return Contents{.object = object};
}

}  // namespace

EnvelopeOpener::EnvelopeOpener() {
  for (simdjson::dom::parser* parser : {&parser_, &payload_parser_, &data_parser_}) {
    // If this fails for want of memory, so will the first parse, which reports it. simdjson counts
    // the document as a level.
    [[maybe_unused]] const auto error = parser->allocate(1024, kMaxJsonDepth + 1);
  }
}

absl::StatusOr<Contents> EnvelopeOpener::Open(Text json) {
  KITH_ASSIGN_OR_RETURN(const JsonValue value, Parse(json));
  absl::StatusOr<Contents> contents = ContentsOf(value);
  if (contents.ok() && contents->object && FieldOf<Text>(*contents->object, "specversion")) {
    return OpenCloudEvent(*contents->object);
  }
  return contents;
}

// Each record repeats its table's schema, which is most of it. Those bytes are compared with the
// last record's, and not parsed again.
absl::StatusOr<JsonValue> EnvelopeOpener::Parse(Text json) {
  if (!schema_.empty() && json.starts_with(schema_) && json.ends_with('}')) {
    if (absl::StatusOr<JsonValue> payload = ParsePayload(json); payload.ok()) return payload;
  }
  KITH_ASSIGN_OR_RETURN(const JsonValue value, ParseWith(parser_, json));
  const std::optional<JsonValue> payload = PayloadOf(value);
  if (!payload) return value;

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

absl::StatusOr<Contents> EnvelopeOpener::OpenCloudEvent(JsonObject event) {
  Contents contents;
  if (const auto time = FieldOf<Text>(event, "time")) {
    const absl::StatusOr<Time> parsed = ParseTime(*time);
    if (!parsed.ok()) return BadInput("the CloudEvent's `time`: {}", MessageOf(parsed.status()));
    contents.time = *parsed;
  }
  std::optional<JsonValue> data = FieldOf<JsonValue>(event, "data");
  std::optional<Text> text = FieldOf<Text>(event, "data");
  if (const auto encoded = FieldOf<Text>(event, "data_base64")) {
    if (!absl::Base64Unescape({encoded->data(), encoded->size()}, &data_)) {
      return BadInput("the CloudEvent's `data_base64` is not base64");
    }
    if (!data_.starts_with('{')) return Contents{.binary = data_, .time = contents.time};
    text = data_;
  }
  if (text) {
    KITH_ASSIGN_OR_RETURN(data, ParseWith(data_parser_, *text));
  }
  if (!data || data->is_null()) return BadInput("the CloudEvent has no `data`");
  KITH_ASSIGN_OR_RETURN(Contents inner, ContentsOf(PayloadOf(*data).value_or(*data)));
  inner.time = contents.time;
  const Text op = FieldOf<Text>(event, "iodebeziumop").value_or("");
  if (op.empty() || !inner.object) return inner;
  contents.change = {.op = op.front(),
                     .before = FieldOf<JsonObject>(*inner.object, "before"),
                     .after = FieldOf<JsonObject>(*inner.object, "after"),
                     .source_ms = MillisecondsOf(event, "iodebeziumtsms"),
                     .snapshot = SnapshotOf(event, "iodebeziumsnapshot"),
                     .connector = FieldOf<Text>(event, "iodebeziumname").value_or("")};
  return contents;
}

}  // namespace kith
