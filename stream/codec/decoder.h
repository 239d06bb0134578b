// Turns bytes into checked events. No error quotes an id or an attribute, so any may be logged.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "state/event.h"

namespace kith {

// Whether an event, however it was read, keeps to the limits and is valid UTF-8.
absl::Status Check(const Event& event);

// Fails for a time of an event's own that is past tomorrow.
absl::Status CheckNotAhead(Time time, Time now);

// Those of a bad record's attributes that tell the age, in a form that passes Check().
std::vector<AttributeView> AgesAmong(std::span<const AttributeView> attributes);

// A count of interactions. A fraction is rounded up, so that no tie's strength becomes none.
absl::StatusOr<std::uint32_t> ParseWeight(std::string_view text);

// A Kafka record's key or value, without its Schema Registry framing if it has any.
absl::StatusOr<std::string_view> Unframed(std::string_view bytes);

// Not thread-safe. An event's views last until the next call, and its position is left at 0.
class EventDecoder {
 public:
  EventDecoder();
  ~EventDecoder();

  // The JSON form of kith.v1.Event, bare or in a CloudEvent.
  absl::StatusOr<Event> FromJson(std::string_view json);
  // A Kafka record's value: JSON or protobuf, with or without Schema Registry framing.
  absl::StatusOr<Event> FromRecord(std::string_view bytes);
  // After an error: as much of the event as could be read, unchecked. Its id may be empty.
  const Event& remains() const { return event_; }

 private:
  class Json;
  class Protobuf;

  absl::StatusOr<Event> Checked(absl::Status status) const;

  Event event_;
  std::unique_ptr<Json> json_;
  std::unique_ptr<Protobuf> protobuf_;
};

}  // namespace kith
