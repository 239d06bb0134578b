// Turns events and outputs into bytes, and outputs back.
#pragma once

#include <string>
#include <string_view>

#include "kith/v1/events.pb.h"
#include "state/event.h"
#include "stream/engine/output.h"

namespace kith {

v1::Event ToMessage(const Event& event);

// One line, with every field, named as in the .proto file.
std::string ToJson(const Message& message);

// Reads protobuf or JSON, as the first byte says.
bool Parse(std::string_view bytes, Message& message);

}  // namespace kith
