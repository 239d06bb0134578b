#include "stream/codec/json_event.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "kith/v1/events.pb.h"
#include "stream/codec/json_mender.h"

namespace kith {
namespace {

using simdjson::dom::element;
using enum Event::Kind;

struct KindName {
  std::string_view snake, camel;
  Event::Kind kind;
};

constexpr std::array<KindName, Event::kKinds> kKinds = {{
    {"friendship_created", "friendshipCreated", kFriendshipCreated},
    {"friendship_removed", "friendshipRemoved", kFriendshipRemoved},
    {"interaction", "interaction", kInteraction},
    {"profile_created", "profileCreated", kProfileCreated},
    {"relationship_declared", "relationshipDeclared", kRelationshipDeclared},
    {"household_declared", "householdDeclared", kHouseholdDeclared},
    {"consent_changed", "consentChanged", kConsentChanged},
    {"profile_deleted", "profileDeleted", kProfileDeleted},
    {"pair_corrected", "pairCorrected", kPairCorrected},
    {"activity_changed", "activityChanged", kActivityChanged},
}};

absl::StatusOr<Time> ReadTime(std::string_view name, element value) {
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) {
    return BadInput("`{}` must be a string, like \"2026-03-01T12:00:00Z\"", name);
  }
  const absl::StatusOr<Time> time = ParseTime(text);
  return time.ok() ? time : BadInput("`{}`: {}", name, MessageOf(time.status()));
}

absl::Status ReadStatus(element value, v1::RelationshipStatus& status) {
  std::string_view text;
  std::int64_t number = 0;
  if (value.get(text) == simdjson::SUCCESS &&
      v1::RelationshipStatus_Parse(Keyword(text), &status)) {
    return absl::OkStatus();
  }
  if (value.get(number) == simdjson::SUCCESS && number >= 0 &&
      number <= v1::RelationshipStatus_MAX) {
    status = static_cast<v1::RelationshipStatus>(number);
    return absl::OkStatus();
  }
  return BadInput("`status` must be single, in_relationship, engaged, married or unknown");
}

absl::Status ReadFlag(std::string_view name, element value, bool& flag) {
  return value.get(flag) == simdjson::SUCCESS ? absl::OkStatus()
                                              : BadInput("`{}` must be true or false", name);
}

}  // namespace

absl::Status EventDecoder::Json::Decode(JsonObject fields, Event& event) {
  spelt_.clear();
  absl::Status status;
  int kinds = 0;
  for (const auto field : fields) {
    if (field.value.is_null()) continue;
    if (field.key == "time") {
      const absl::StatusOr<Time> time = ReadTime("time", field.value);
      event.timed = time.ok();
      event.stamp.time = time.value_or(Time::min());
      status.Update(time.status());
      continue;
    }
    const auto* const known = std::ranges::find_if(kKinds, [&](const KindName& name) {
      return field.key == name.snake || field.key == name.camel;
    });
    if (known == kKinds.end()) {
      status.Update(BadInput(
          "an unknown field: an event has `time` and one kind, such as `friendship_created`. Other "
          "JSON needs --columns"));
      continue;
    }
    event.kind = known->kind;
    ++kinds;
    if (const absl::Status body = ReadBody(field.value, event); !body.ok()) {
      status.Update(BadInput("{}: {}", known->snake, MessageOf(body)));
    }
  }
  if (kinds == 1) return status;
  event = {};
  status.Update(BadInput("an event must have exactly one kind, such as `friendship_created`"));
  return status;
}

absl::Status EventDecoder::Json::ReadBody(element body, Event& event) {
  simdjson::dom::object fields;
  if (body.get(fields) != simdjson::SUCCESS) return BadInput("must be an object");
  absl::Status status;
  for (const auto field : fields) {
    if (!field.value.is_null()) status.Update(ReadField(field.key, field.value, event));
  }
  return status;
}

absl::Status EventDecoder::Json::ReadField(std::string_view name, element value, Event& event) {
  const Event::Kind kind = event.kind;
  if (name == (event.is_about_pair() ? "a" : "id")) return ReadId(name, value, event.id);
  if ((event.is_about_pair() && name == "b") ||
      (kind == kRelationshipDeclared && name == "partner")) {
    return ReadId(name, value, event.other);
  }
  if ((kind == kInteraction && name == "kind") ||
      (kind == kHouseholdDeclared && name == "household")) {
    return ReadId(name, value, event.label);
  }
  if (kind == kProfileCreated && name == "attributes") return ReadAttributes(value, event);
  if (kind == kProfileCreated && (name == "created_at" || name == "createdAt")) {
    KITH_ASSIGN_OR_RETURN(event.created_at, ReadTime(name, value));
    return absl::OkStatus();
  }
  if (kind == kRelationshipDeclared && name == "status") return ReadStatus(value, event.status);
  if (kind == kConsentChanged && name == "allowed") return ReadFlag(name, value, event.allowed);
  if (kind == kActivityChanged && name == "active") return ReadFlag(name, value, event.allowed);
  if (kind == kPairCorrected && (name == "not_partners" || name == "notPartners")) {
    return ReadFlag(name, value, event.correction.not_partners);
  }
  if (kind == kPairCorrected && (name == "not_housemates" || name == "notHousemates")) {
    return ReadFlag(name, value, event.correction.not_housemates);
  }
  if (event.is_about_pair() && kind != kPairCorrected && name == "weight") {
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS) text = spelt_.emplace_back(simdjson::minify(value));
    KITH_ASSIGN_OR_RETURN(const std::uint32_t weight, ParseWeight(text));
    if (kind != kFriendshipRemoved) event.weight = weight;
    return absl::OkStatus();
  }
  return BadInput("has a field that this kind of event does not have");
}

absl::Status EventDecoder::Json::ReadId(std::string_view name, element value,
                                        std::string_view& id) {
  if (value.get(id) == simdjson::SUCCESS) return absl::OkStatus();
  if (!value.is_int64() && !value.is_uint64()) return BadInput("`{}` must be a string", name);
  id = spelt_.emplace_back(simdjson::minify(value));
  return absl::OkStatus();
}

absl::Status EventDecoder::Json::ReadAttributes(element value, Event& event) {
  simdjson::dom::object fields;
  if (value.get(fields) != simdjson::SUCCESS) return BadInput("`attributes` must be an object");
  attributes_.clear();
  absl::Status status;
  for (const auto field : fields) {
    if (field.value.is_null()) continue;
    std::string_view text;
    if (field.value.is_object() || field.value.is_array()) {
      text = kUnreadableValue;
      status = BadInput("an attribute must be a string, a number or a boolean");
    } else if (field.value.get(text) != simdjson::SUCCESS) {
      text = spelt_.emplace_back(simdjson::minify(field.value));
    }
    attributes_.push_back({field.key, text});
  }
  event.attributes = attributes_;
  return status;
}

}  // namespace kith
