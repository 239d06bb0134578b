// The paths of the HTTP API, apart from any socket. docs/openapi.yaml describes them.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "app/http/change_log.h"

namespace kith {

struct Request {
  std::vector<std::string> path;  // decoded, so that a part may hold a slash
  std::multimap<std::string, std::string> query;
  bool wants_events = false;
  std::string last_event_id;
};

struct Reply {
  static Reply Error(int status, std::string_view message);

  int status = 200;
  std::string body{};
  std::string type = "application/json";
  // If set, the body is what it returns, call after call, until that is empty.
  std::function<std::string()> stream{};
};

// Thread-safe.
class Api {
 public:
  static constexpr std::size_t kMaxStreams = 300;

  // Whether the path is for anyone, without the token.
  static bool IsProbe(const Request& request);
  Reply Answer(const Request& request);

  Desk& desk() { return desk_; }
  ChangeLog& changes() { return changes_; }

 private:
  absl::StatusOr<Reply> Route(const Request& request);
  Reply Probe(const std::string& name) const;
  absl::StatusOr<Reply> Pair(const std::string& a, const std::string& b);
  absl::StatusOr<Reply> Changes(const Request& request, bool as_events);

  Desk desk_;
  ChangeLog changes_{desk_};
  std::atomic<std::size_t> streams_ = 0;
};

}  // namespace kith
