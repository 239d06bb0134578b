#include "infer/model_file.h"

#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/text_format.h>

#include "base/text.h"

namespace kith {
namespace {

constexpr std::string_view kMagic = "kith-model ";

std::string FirstLine(std::int64_t version, std::string_view body) {
  return fmt::format("{}{} {:016x}\n", kMagic, version, StableHash(body));
}

}  // namespace

std::string ModelFileText(const google::protobuf::Message& message, int version) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetUseShortRepeatedPrimitives(true);
  std::string body;
  printer.PrintToString(message, &body);
  return FirstLine(version, body) + body;
}

absl::Status ParseModelFile(std::string_view text, google::protobuf::Message& message) {
  if (!text.starts_with(kMagic)) return BadInput("is not a Kith model");
  const std::string body(text.substr(text.find('\n') + 1));
  const auto version = std::strtol(std::string(text.substr(kMagic.size(), 9)).c_str(), nullptr, 10);
  if (version > kNewestModelVersion) {
    return BadInput("has format {}, from a newer Kith; this one reads up to {}", version,
                    kNewestModelVersion);
  }
  const google::protobuf::LogSilencer quiet;
  if (!text.starts_with(FirstLine(version, body)) ||
      !google::protobuf::TextFormat::ParseFromString(body, &message)) {
    return BadInput("is damaged or cut short");
  }
  return absl::OkStatus();
}

}  // namespace kith
