// Where HTTP listens, and who may ask.
#pragma once

#include <string>

#include "app/flags.h"

namespace kith {

struct HttpAddress {
  // "HOST:PORT" or "[IPv6]:PORT". A port alone is on loopback.
  static absl::StatusOr<HttpAddress> Parse(std::string_view text);
  std::string Url() const;

  std::string host;
  int port = 0;  // 0 picks a free one
};

// Whether a name or an address, as in a Host header without its port, can only be this machine.
bool IsLoopback(const std::string& host);

struct HttpOptions {
  // --http and --http-token
  void Declare(Flags& flags, std::string help);

  std::optional<HttpAddress> address{};
  std::string token{};
};

}  // namespace kith
