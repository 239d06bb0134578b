#include "app/http/server.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <httplib.h>
#include <sodium.h>

#include "app/http/guarded_server.h"
#include "base/log.h"

namespace kith {
namespace {

constexpr std::string_view kDashboard =
#include "dashboard.html.inc"
    ;

// From the raw target, since the library's own path has lost the difference between / and %2F.
Request Understand(const httplib::Request& raw) {
  Request request{{},
                  raw.params,
                  absl::StrContains(raw.get_header_value("Accept"), "text/event-stream"),
                  raw.get_header_value("Last-Event-ID")};
  const std::string path = raw.target.substr(0, raw.target.find('?'));
  for (const absl::string_view part : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    request.path.push_back(httplib::detail::decode_url(std::string(part), false));
  }
  return request;
}

// A page on another site can make a browser call loopback, under that site's name or origin.
bool IsFromThisMachine(const httplib::Request& raw) {
  const std::string host = raw.get_header_value("Host");
  const bool has_port = host.find(':') != std::string::npos && !host.ends_with(']');
  const absl::StatusOr<HttpAddress> address = HttpAddress::Parse(has_port ? host : host + ":80");
  return address.ok() && !host.empty() && !host.starts_with(':') && IsLoopback(address->host) &&
         (!raw.has_header("Origin") || raw.get_header_value("Origin") == "http://" + host);
}

bool HasToken(const httplib::Request& raw, const std::string& token) {
  constexpr absl::string_view kScheme = "Bearer ";
  const std::string given = raw.get_header_value("Authorization");
  return absl::StartsWithIgnoreCase(given, kScheme) &&
         given.size() == kScheme.size() + token.size() &&
         sodium_memcmp(given.data() + kScheme.size(), token.data(), token.size()) == 0;
}

// The page holds no data, and runs no script but its own. Without the token it is the body of the
// refusal, and asks for one: a browser cannot send one by itself.
void SendDashboard(httplib::Response& response) {
  std::array<std::uint64_t, 2> random{};
  randombytes_buf(random.data(), sizeof random);
  const std::string nonce = fmt::format("{:016x}{:016x}", random[0], random[1]);
  response.set_header(
      "Content-Security-Policy",
      fmt::format(
          "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; "
          "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
          nonce));
  response.set_content(
      absl::StrReplaceAll({kDashboard.data(), kDashboard.size()}, {{"$NONCE", nonce}}),
      "text/html; charset=utf-8");
}

void Send(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  if (reply.status == 503) response.set_header("Retry-After", "1");
  if (!reply.stream) return response.set_content(reply.body, reply.type);
  response.set_header("X-Accel-Buffering", "no");
  response.set_chunked_content_provider(
      reply.type, [next = std::move(reply.stream)](std::size_t, httplib::DataSink& sink) {
        const std::string text = next();
        if (text.empty()) sink.done();
        return text.empty() || sink.write(text.data(), text.size());
      });
}

struct Gate {
  void operator()(const httplib::Request& raw, httplib::Response& response) const {
    if (raw.method != "GET" && raw.method != "HEAD") {
      response.set_header("Allow", "GET, HEAD");
      return Send(Reply::Error(405, "the API only reads"), response);
    }
    const Request request = Understand(raw);
    if (on_loopback && !IsFromThisMachine(raw)) {
      return Send(Reply::Error(403, "the Host or the Origin is not this machine"), response);
    }
    const bool admitted = token.empty() || Api::IsProbe(request) || HasToken(raw, token);
    if (!admitted) response.set_header("WWW-Authenticate", "Bearer");
    if (!request.path.empty()) {
      return Send(admitted ? api.Answer(request) : Reply::Error(401, "this needs the bearer token"),
                  response);
    }
    response.status = admitted ? 200 : 401;
    SendDashboard(response);
  }

  bool on_loopback;
  std::string token;
  Api& api;
};

void Configure(httplib::Server& server, Gate gate) {
  using Handled = httplib::Server::HandlerResponse;
  server.set_tcp_nodelay(true);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Referrer-Policy", "no-referrer"}});
  server.set_pre_routing_handler(
      [gate = std::move(gate)](const httplib::Request& raw, httplib::Response& response) {
        // The library would compress with Brotli at its slowest, and cut answers into ranges.
        auto& editable = const_cast<httplib::Request&>(raw);
        editable.headers.erase("Accept-Encoding");
        editable.ranges.clear();
        gate(raw, response);
        return Handled::Handled;
      });
  server.set_error_handler([](const httplib::Request&, httplib::Response& response) {
    if (!response.body.empty()) return;
    Send(Reply::Error(response.status, "the request is malformed or too long"), response);
  });
}

}  // namespace

absl::StatusOr<HttpAddress> StartHttpServer(HttpAddress address, const std::string& token,
                                            Api& api) {
  const bool on_loopback = IsLoopback(address.host);
  if (!on_loopback && token.empty())
    return WrongCall("--http on any address but loopback needs a token: set KITH_HTTP_TOKEN");
  auto server = std::make_unique<GuardedServer>();
  Configure(*server, {on_loopback, token, api});
  const auto listener = std::make_shared<int>(-1);
  server->set_socket_options([listener](int socket) {
    // The library's SO_REUSEPORT would let a second replica share the port in silence.
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *listener = socket;
  });
  const auto bind = [&] {
    if (address.port == 0) return server->bind_to_any_port(address.host);
    return server->bind_to_port(address.host, address.port) ? address.port : -1;
  };
  int port = bind();
  if (port < 0 && address.host == "::") {  // which means every address, also with no IPv6
    address.host = "0.0.0.0";
    port = bind();
  }
  if (port < 0)
    return Failure("cannot listen on {}: the port is taken, or the address is not this machine's",
                   address.Url());
  listen(*listener, SOMAXCONN);  // the library's own queue holds five
  address.port = port;
  std::thread([server = std::move(server)] {
    server->listen_after_bind();
    Warn("HTTP has stopped: its socket failed");
    std::this_thread::sleep_for(std::chrono::years(100));  // open connections still use the server
  }).detach();
  return address;
}

absl::StatusOr<Reply> HttpGet(const HttpAddress& address, const std::string& token,
                              const std::string& path,
                              const std::multimap<std::string, std::string>& query) {
  httplib::Client client(address.host, address.port);
  client.set_connection_timeout(kHttpTimeout);
  client.set_read_timeout(6 * kHttpTimeout);
  client.set_url_encode(false);
  if (!token.empty()) client.set_bearer_token_auth(token);
  const httplib::Result result = client.Get(path, query, {});
  if (!result) return Failure("nothing answers at {}", address.Url());
  return Reply{result->status, result->body};
}

}  // namespace kith
