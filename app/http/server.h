// The API and the dashboard on a socket.
#pragma once

#include "app/http/address.h"
#include "app/http/api.h"

namespace kith {

// Listens, on threads of its own, until the process ends; `api` must last as long. Returns the
// address with its real port. Off loopback it refuses to start without a token.
absl::StatusOr<HttpAddress> StartHttpServer(HttpAddress address, const std::string& token,
                                            Api& api);

// One request to a running Kith. `path` may hold no user's text but through `query`.
absl::StatusOr<Reply> HttpGet(const HttpAddress& address, const std::string& token,
                              const std::string& path,
                              const std::multimap<std::string, std::string>& query);

}  // namespace kith
