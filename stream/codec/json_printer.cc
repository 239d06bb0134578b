// Protobuf's own printer looks up each type anew for each message, and takes ten times as long.
// Its parser reads what this writes. Only 64-bit numbers differ: they have no quotes.
#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "stream/codec/encoder.h"

namespace kith {
namespace {

using ProtoField = google::protobuf::FieldDescriptor;

void AppendMessage(const Message& message, std::string& json);

// One value of a field; `index` counts only if that is repeated.
void AppendValue(const Message& message, const ProtoField* field, int index, std::string& json) {
  const google::protobuf::Reflection& view = *message.GetReflection();
#define KITH_VALUE(Type)                                                \
  (field->is_repeated() ? view.GetRepeated##Type(message, field, index) \
                        : view.Get##Type(message, field))
  const auto append = [&](auto value) { fmt::format_to(std::back_inserter(json), "{}", value); };
  switch (field->cpp_type()) {
    case ProtoField::CPPTYPE_INT32:
      return append(KITH_VALUE(Int32));
    case ProtoField::CPPTYPE_INT64:
      return append(KITH_VALUE(Int64));
    case ProtoField::CPPTYPE_UINT32:
      return append(KITH_VALUE(UInt32));
    case ProtoField::CPPTYPE_UINT64:
      return append(KITH_VALUE(UInt64));
    case ProtoField::CPPTYPE_DOUBLE:
      return append(KITH_VALUE(Double));
    case ProtoField::CPPTYPE_FLOAT:
      return append(KITH_VALUE(Float));
    case ProtoField::CPPTYPE_BOOL:
      return append(KITH_VALUE(Bool));
    case ProtoField::CPPTYPE_ENUM:
      json += AsJson(KITH_VALUE(Enum)->name());
      return;
    case ProtoField::CPPTYPE_STRING:
      json += AsJson(KITH_VALUE(String));
      return;
    case ProtoField::CPPTYPE_MESSAGE:
      return AppendMessage(KITH_VALUE(Message), json);
  }
#undef KITH_VALUE
}

void AppendRepeated(const Message& message, const ProtoField* field, std::string& json) {
  std::vector<std::string> items(message.GetReflection()->FieldSize(message, field));
  for (int index = 0; std::string& item : items) {
    if (field->is_map()) {
      const Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, index);
      AppendValue(entry, field->message_type()->map_key(), 0, item);
      AppendValue(entry, field->message_type()->map_value(), 0, item += ':');
    } else {
      AppendValue(message, field, index, item);
    }
    ++index;
  }
  if (field->is_map()) std::ranges::sort(items);
  json += fmt::format("{}{}{}", field->is_map() ? '{' : '[', fmt::join(items, ","),
                      field->is_map() ? '}' : ']');
}

void AppendMessage(const Message& message, std::string& json) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() == google::protobuf::Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    const auto& time = static_cast<const google::protobuf::Timestamp&>(message);
    json += AsJson(FormatTime(FromTimestamp(time).value_or(Time())));
    return;
  }
  json += '{';
  for (int i = 0; i < type.field_count(); ++i) {
    const ProtoField* const field = type.field(i);
    if (field->type() == ProtoField::TYPE_BYTES) continue;  // the only one is a secret key
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    json.append(json.back() == '{' ? "\"" : ",\"").append(field->name()).append("\":");
    if (field->is_repeated()) {
      AppendRepeated(message, field, json);
    } else {
      AppendValue(message, field, 0, json);
    }
  }
  json += '}';
}

}  // namespace

std::string ToJson(const Message& message) {
  std::string json;
  json.reserve(256);
  AppendMessage(message, json);
  return json;
}

}  // namespace kith
