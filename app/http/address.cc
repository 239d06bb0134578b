#include "app/http/address.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>

#include "base/text.h"

namespace kith {

absl::StatusOr<HttpAddress> HttpAddress::Parse(std::string_view text) {
  constexpr std::string_view kScheme = "http://";
  if (text.starts_with(kScheme)) text.remove_prefix(kScheme.size());
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon == std::string_view::npos ? 0 : colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  HttpAddress address{host.empty() || host == "localhost" ? "127.0.0.1" : std::string(host)};
  if (!absl::SimpleAtoi(std::string(text.substr(colon + 1)), &address.port) || address.port < 0 ||
      address.port > 65'535 || (!bracketed && host.find(':') != std::string_view::npos)) {
    return WrongCall("expected HOST:PORT, such as 127.0.0.1:8080");
  }
  return address;
}

std::string HttpAddress::Url() const {
  return host.find(':') == std::string::npos ? fmt::format("http://{}:{}", host, port)
                                             : fmt::format("http://[{}]:{}", host, port);
}

bool IsLoopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  return absl::EqualsIgnoreCase(host, "localhost") ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

void HttpOptions::Declare(Flags& flags, std::string help) {
  if (address) help += fmt::format(" (default {}:{})", address->host, address->port);
  flags.Add("--http", "ADDR", std::move(help), [this](const std::string& text) {
    KITH_ASSIGN_OR_RETURN(address, HttpAddress::Parse(text));
    return absl::OkStatus();
  });
  flags.Add("--http-token", "TOKEN",
            "The bearer token. Set KITH_HTTP_TOKEN instead: others can read a command line",
            [this](const std::string& text) {
              token = Trimmed(text);
              return std::ranges::all_of(token, [](char c) { return c >= ' ' && c <= '~'; })
                         ? absl::OkStatus()
                         : WrongCall("expected printable ASCII");
            });
}

}  // namespace kith
