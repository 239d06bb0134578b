#include "stream/codec/decoder.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/stubs/logging.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "kith/v1/events.pb.h"
#include "state/age.h"
#include "stream/codec/json_event.h"
#include "stream/codec/json_mender.h"

namespace kith {
namespace {

// Nearly all are short, and of ASCII with no spaces, which settles every question about them.
bool IsPlainId(std::string_view id) {
  return !id.empty() && id.size() <= kMaxIdBytes &&
         std::ranges::all_of(id, [](char c) { return c > ' ' && c <= '~'; });
}

absl::Status CheckText(std::string_view what, std::string_view text, std::size_t limit) {
  if (text.size() > limit) return BadInput("{} is longer than {} bytes", what, limit);
  if (text == kUnreadableValue) return BadInput("{} is not Unicode text", what);
  if (IsUtf8(text)) return absl::OkStatus();
  return BadInput("{} is not UTF-8: save the text in that encoding", what);
}

}  // namespace

// The frame is a 0 and a four-byte schema id, or a 1 and a GUID. Before protobuf, a counted list of
// zigzag varints follows.
absl::StatusOr<std::string_view> Unframed(std::string_view bytes) {
  if (bytes.size() > kMaxSalvagedBytes) return BadInput("longer than {} bytes", kMaxRecordBytes);
  if (!bytes.starts_with('\0') && !bytes.starts_with('\1')) return bytes;
  bytes.remove_prefix(std::min<std::size_t>(bytes.front() == 0 ? 5 : 17, bytes.size()));
  if (bytes.starts_with('{')) return bytes;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  std::uint32_t count = 0;
  bool whole = stream.ReadVarint32(&count) && count % 2 == 0;
  for (std::uint32_t index = 0; whole && count > 0; count -= 2) whole = stream.ReadVarint32(&index);
  if (!whole) return BadInput("broken Schema Registry framing, or Avro, which Kith does not read");
  return bytes.substr(stream.CurrentPosition());
}

absl::StatusOr<std::uint32_t> ParseWeight(std::string_view text) {
  double weight = 0;
  if (!absl::SimpleAtod(absl::StrReplaceAll({text.data(), text.size()}, {{",", "."}}), &weight) ||
      !(weight >= 0 && weight <= kMaxWeight)) {
    return BadInput("a weight must be a count of interactions, from 0 to {}", kMaxWeight);
  }
  return static_cast<std::uint32_t>(std::ceil(weight));
}

absl::Status Check(const Event& event) {
  if (!IsPlainId(event.id) || !IsPlainId(event.other)) {
    if (Trimmed(event.id).empty() || (event.is_about_pair() && Trimmed(event.other).empty())) {
      return BadInput("an id is empty");
    }
    KITH_RETURN_IF_ERROR(CheckText("an id", event.id, kMaxIdBytes));
    KITH_RETURN_IF_ERROR(CheckText("an id", event.other, kMaxIdBytes));
  }
  if (!event.label.empty())
    KITH_RETURN_IF_ERROR(CheckText("a kind or household", event.label, kMaxIdBytes));
  if (event.weight > kMaxWeight) return BadInput("a weight is above {}", kMaxWeight);
  if (event.attributes.size() > kMaxAttributes) {
    return BadInput("a profile has more than {} attributes", kMaxAttributes);
  }
  for (const auto [name, value] : event.attributes) {
    KITH_RETURN_IF_ERROR(CheckText("an attribute's name", name, kMaxIdBytes));
    KITH_RETURN_IF_ERROR(CheckText("an attribute", value, kMaxAttributeBytes));
  }
  return absl::OkStatus();
}

absl::Status CheckNotAhead(Time time, Time now) {
  return time <= now + kMaxClockLead ? absl::OkStatus()
                                     : BadInput("the time is more than a day ahead of the clock");
}

std::vector<AttributeView> AgesAmong(std::span<const AttributeView> attributes) {
  std::vector<AttributeView> ages;
  for (const auto [name, value] : attributes) {
    if (ages.size() == kMaxAttributes || !CheckText("", name, kMaxIdBytes).ok() || !TellsAge(name))
      continue;
    ages.push_back({name, CheckText("", value, kMaxAttributeBytes).ok() ? value : kUnreadableAge});
  }
  return ages;
}

class EventDecoder::Protobuf {
 public:
  // Fills as much of the event as it can.
  absl::Status Decode(std::string_view bytes, Event& event) {
    arena_.Reset();
    fault_ = bytes.size() > kMaxRecordBytes ? BadInput("longer than {} bytes", kMaxRecordBytes)
                                            : absl::OkStatus();
    auto& message = *google::protobuf::Arena::CreateMessage<v1::Event>(&arena_);
    if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      fault_.Update(BadInput("neither JSON nor a protobuf kith.v1.Event with UTF-8 text"));
      return fault_;
    }
    KITH_ASSIGN_OR_RETURN(event, ReadKind(message));
    if (message.has_time()) {
      KITH_ASSIGN_OR_RETURN(event.stamp.time, FromTimestamp(message.time()));
      event.timed = true;
    }
    return fault_;
  }

 private:
  absl::StatusOr<Event> ReadKind(const v1::Event& message) {
    using enum Event::Kind;
    const auto pair = [](Event::Kind kind, const auto& body) {
      return Event{.kind = kind, .id = body.a(), .other = body.b()};
    };
    const auto weighed = [&](Event::Kind kind, const auto& body) {
      Event event = pair(kind, body);
      if (body.has_weight()) event.weight = body.weight();
      return event;
    };
    switch (message.kind_case()) {
      case v1::Event::kFriendshipCreated:
        return weighed(kFriendshipCreated, message.friendship_created());
      case v1::Event::kFriendshipRemoved:
        return pair(kFriendshipRemoved, message.friendship_removed());
      case v1::Event::kInteraction: {
        Event event = weighed(kInteraction, message.interaction());
        event.label = message.interaction().kind();
        return event;
      }
      case v1::Event::kProfileCreated:
        return ReadProfile(message.profile_created());
      case v1::Event::kRelationshipDeclared: {
        const auto& body = message.relationship_declared();
        if (!v1::RelationshipStatus_IsValid(body.status())) return BadInput("an unknown `status`");
        return Event{.kind = kRelationshipDeclared,
                     .status = body.status(),
                     .id = body.id(),
                     .other = body.partner()};
      }
      case v1::Event::kHouseholdDeclared: {
        const auto& body = message.household_declared();
        return Event{.kind = kHouseholdDeclared, .id = body.id(), .label = body.household()};
      }
      case v1::Event::kConsentChanged: {
        const auto& body = message.consent_changed();
        return Event{.kind = kConsentChanged, .allowed = body.allowed(), .id = body.id()};
      }
      case v1::Event::kActivityChanged: {
        const auto& body = message.activity_changed();
        return Event{.kind = kActivityChanged, .allowed = body.active(), .id = body.id()};
      }
      case v1::Event::kProfileDeleted:
        return Event{.kind = kProfileDeleted, .id = message.profile_deleted().id()};
      case v1::Event::kPairCorrected: {
        const auto& body = message.pair_corrected();
        Event event = pair(kPairCorrected, body);
        event.correction = {body.not_partners(), body.not_housemates()};
        return event;
      }
      case v1::Event::KIND_NOT_SET:
        break;
    }
    return BadInput("an event with no kind set");
  }

  Event ReadProfile(const v1::ProfileCreated& body) {
    attributes_.clear();
    for (const auto& [name, value] : body.attributes()) attributes_.push_back({name, value});
    Event event{.kind = Event::Kind::kProfileCreated, .id = body.id(), .attributes = attributes_};
    if (body.has_created_at()) {
      const absl::StatusOr<Time> time = FromTimestamp(body.created_at());
      if (time.ok()) event.created_at = *time;
      fault_.Update(time.status());
    }
    return event;
  }

  google::protobuf::LogSilencer quiet_;  // a bad record is reported once, by the caller
  alignas(8) std::array<char, 4096> block_{};
  google::protobuf::Arena arena_{block_.data(), block_.size()};
  std::vector<AttributeView> attributes_;
  absl::Status fault_;
};

EventDecoder::EventDecoder()
    : json_(std::make_unique<Json>()), protobuf_(std::make_unique<Protobuf>()) {}

EventDecoder::~EventDecoder() = default;

absl::StatusOr<Event> EventDecoder::FromJson(std::string_view json) {
  event_ = {};
  KITH_ASSIGN_OR_RETURN(const Contents* contents, json_->Open(json));
  if (contents->change) {
    return BadInput("a Debezium record: say with --columns which of its columns is which");
  }
  if (!contents->object && !contents->binary) return BadInput("not a JSON object");
  absl::Status status = contents->fault;
  status.Update(contents->object ? json_->Decode(*contents->object, event_)
                                 : protobuf_->Decode(*contents->binary, event_));
  if (contents->time && !std::exchange(event_.timed, true)) event_.stamp.time = *contents->time;
  return Checked(std::move(status));
}

absl::StatusOr<Event> EventDecoder::FromRecord(std::string_view bytes) {
  event_ = {};
  KITH_ASSIGN_OR_RETURN(bytes, Unframed(bytes));
  return bytes.starts_with('{') ? FromJson(bytes) : Checked(protobuf_->Decode(bytes, event_));
}

absl::StatusOr<Event> EventDecoder::Checked(absl::Status status) const {
  if (status.ok()) status = Check(event_);
  if (!status.ok()) return status;
  return event_;
}

}  // namespace kith
