// A model file is one line, "kith-model VERSION CHECKSUM", and then a message in protobuf's text
// form.
#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/message.h>

#include "base/status.h"

namespace kith {

inline constexpr int kNewestModelVersion = 2;

// `version` is the oldest that holds the message.
std::string ModelFileText(const google::protobuf::Message& message, int version = 1);

// Fails if the text is damaged, or of a newer format. The error reads on from the file's name.
absl::Status ParseModelFile(std::string_view text, google::protobuf::Message& message);

}  // namespace kith
