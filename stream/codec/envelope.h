// Parses a JSON record and takes off what others wrap around it: Kafka Connect's schema, a
// CloudEvent, and Debezium's change event.
#pragma once

#include <optional>
#include <string>

#include <simdjson.h>

#include "base/status.h"
#include "base/time.h"

namespace kith {

using JsonObject = simdjson::dom::object;
using JsonValue = simdjson::dom::element;

// What Debezium says of one row.
struct RowChange {
  char op = 0;  // c, r, u, d, t or m
  std::optional<JsonObject> before{}, after{};
  std::optional<std::int64_t> source_ms{};
  std::string_view snapshot{}, connector{};
  std::optional<std::uint64_t> log_place{};  // which rises along the database's log
  bool documents = false;                    // as in MongoDB, a row may lack any field
};

// At most one of the first three is set, and none for a null. It lasts until the next Open().
struct Contents {
  std::optional<JsonObject> object{};
  std::optional<RowChange> change{};
  std::optional<std::string_view> binary{};  // a CloudEvent's data_base64, if that is not JSON
  std::optional<Time> time{};                // a CloudEvent's
  absl::Status fault{};                      // one that leaves the rest readable
  // Kafka Connect's, unless the last record had the same.
  std::optional<JsonObject> schema{};
  bool same_schema = false;
};

class EnvelopeOpener {
 public:
  EnvelopeOpener();

  absl::StatusOr<const Contents*> Open(std::string_view json);

 private:
  absl::StatusOr<JsonValue> Parse(std::string_view json);
  absl::StatusOr<JsonValue> ParsePayload(std::string_view json);
  absl::StatusOr<JsonValue> ParseOrMend(simdjson::dom::parser& parser, std::string_view json);
  absl::Status Unwrap(JsonValue value);
  absl::Status OpenCloudEvent(JsonObject event);
  absl::Status ReadRows(JsonObject rows, RowChange& change);

  simdjson::dom::parser parser_, payload_parser_;
  simdjson::dom::parser data_parser_, before_parser_,
      after_parser_;    // for JSON that is held as text
  std::string schema_;  // all that came before the last payload
  std::string data_;
  Contents contents_;
};

// The value of a field that is there and has that type.
template <class T>
std::optional<T> FieldOf(JsonObject object, std::string_view name) {
  T value;
  return object[name].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

}  // namespace kith
