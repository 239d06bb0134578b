#include "stream/codec/encoder.h"

#include <algorithm>

#include <google/protobuf/util/json_util.h>

#include "base/text.h"
#include "base/timestamp.h"

namespace kith {

v1::Event ToMessage(const Event& event) {
  using enum Event::Kind;
  v1::Event message;
  if (event.timed) *message.mutable_time() = ToTimestamp(event.stamp.time);
  const auto with_pair = [&](auto* body) {
    body->set_a(std::string(event.id));
    body->set_b(std::string(event.other));
    return body;
  };
  const auto with_weight = [&](auto* body) {
    if (event.weight) body->set_weight(*event.weight);
    return with_pair(body);
  };
  const auto with_id = [&](auto* body) {
    body->set_id(std::string(event.id));
    return body;
  };
  switch (event.kind) {
    case kFriendshipCreated:
      with_weight(message.mutable_friendship_created());
      break;
    case kFriendshipRemoved:
      with_pair(message.mutable_friendship_removed());
      break;
    case kInteraction:
      with_weight(message.mutable_interaction())->set_kind(std::string(event.label));
      break;
    case kProfileCreated: {
      auto* body = with_id(message.mutable_profile_created());
      for (const auto [name, value] : event.attributes) {
        (*body->mutable_attributes())[std::string(name)] = value;
      }
      if (event.created_at) *body->mutable_created_at() = ToTimestamp(*event.created_at);
      break;
    }
    case kRelationshipDeclared:
      with_id(message.mutable_relationship_declared())->set_status(event.status);
      message.mutable_relationship_declared()->set_partner(std::string(event.other));
      break;
    case kHouseholdDeclared:
      with_id(message.mutable_household_declared())->set_household(std::string(event.label));
      break;
    case kConsentChanged:
      with_id(message.mutable_consent_changed())->set_allowed(event.allowed);
      break;
    case kProfileDeleted:
      with_id(message.mutable_profile_deleted());
      break;
    case kActivityChanged:
      with_id(message.mutable_activity_changed())->set_active(event.allowed);
      break;
    case kPairCorrected:
      with_pair(message.mutable_pair_corrected())->set_not_partners(event.correction.not_partners);
      message.mutable_pair_corrected()->set_not_housemates(event.correction.not_housemates);
      break;
  }
  return message;
}

bool Parse(std::string_view bytes, Message& message) {
  if (!bytes.starts_with('{')) {
    return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  }
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  return google::protobuf::util::JsonStringToMessage({bytes.data(), bytes.size()}, &message,
                                                     options)
      .ok();
}

}  // namespace kith
