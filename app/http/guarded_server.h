// cpp-httplib's server, with connections of Kith's own making. The library's would read a body of
// any size, wait for ever for a request that trickles in, and let such clients starve the probes.
#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <semaphore>

#include <httplib.h>

namespace kith {

inline constexpr std::chrono::seconds kHttpTimeout{5};

// A handler sees no body, and a request that has one ends its connection. It must outlive its
// connections.
class GuardedServer final : public httplib::Server {
 public:
  GuardedServer();

 private:
  static constexpr std::ptrdiff_t kMaxConnections = 512;

  class ThreadEach;
  class Waiting;

  bool process_and_close_socket(socket_t socket) override;
  void AnswerAll(httplib::Stream& stream);
  // Makes room, if need be, by dropping whoever has been slowest to send a request.
  void Admit();

  std::counting_semaphore<kMaxConnections> room_{kMaxConnections};
  std::mutex mutex_;
  std::list<socket_t> waiting_;  // for a request; the longest first
};

}  // namespace kith
