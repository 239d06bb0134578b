// The JSON form of kith.v1.Event, read with simdjson: protobuf's own parser takes 30 times as long.
// It accepts what that parser does, and also whole numbers as ids and any scalar as an attribute.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "stream/codec/decoder.h"
#include "stream/codec/envelope.h"

namespace kith {

class EventDecoder::Json {
 public:
  absl::StatusOr<const Contents*> Open(std::string_view json) { return opener_.Open(json); }
  // Fills as much of the event as it can, and says what was wrong with the rest.
  absl::Status Decode(JsonObject fields, Event& event);

 private:
  absl::Status ReadBody(simdjson::dom::element body, Event& event);
  absl::Status ReadField(std::string_view name, simdjson::dom::element value, Event& event);
  absl::Status ReadId(std::string_view name, simdjson::dom::element value, std::string_view& id);
  absl::Status ReadAttributes(simdjson::dom::element value, Event& event);

  EnvelopeOpener opener_;
  std::vector<AttributeView> attributes_;
  std::deque<std::string> spelt_;  // numbers, as text
};

}  // namespace kith
