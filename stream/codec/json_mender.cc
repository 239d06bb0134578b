#include "stream/codec/json_mender.h"

#include <algorithm>

#include <simdjson.h>

#include "base/limits.h"
#include "base/text.h"

namespace kith {
namespace {

// Of the string, the bare word or the one mark that the text starts with.
std::size_t TokenSize(std::string_view text) {
  if (text.front() != '"')
    return std::clamp<std::size_t>(text.find_first_of("{}[],:\" \t\r\n"), 1, text.size());
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

}  // namespace

std::string MendJson(std::string_view json) {
  const std::string unreadable = AsJson(kUnreadableValue);
  simdjson::dom::parser parser;
  const auto parses = [&](std::string_view token) {
    return parser.parse(token.data(), token.size()).error() == simdjson::SUCCESS;
  };
  std::string mended;
  for (std::size_t depth = 0; !json.empty();) {
    const std::string_view token = json.substr(0, TokenSize(json));
    json.remove_prefix(token.size());
    const char first = token.front();
    const bool opens = first == '{' || first == '[';
    depth += opens ? 1 : 0;
    const bool number = std::string_view("-0123456789").find(first) != std::string::npos ||
                        token == "NaN" || token == "Infinity";
    if (depth > kMaxJsonDepth) {
      if (opens && depth == kMaxJsonDepth + 1) mended += unreadable;
    } else if (first == '"' && !parses(token)) {
      mended += unreadable;
    } else {
      mended += number && !parses(token) ? AsJson(token) : token;
    }
    depth -= (first == '}' || first == ']') && depth > 0 ? 1 : 0;
  }
  return mended;
}

}  // namespace kith
