#include "app/http/guarded_server.h"

#include <array>
#include <optional>
#include <thread>

namespace kith {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxHeadBytes = 64 << 10;
constexpr std::chrono::seconds kLongestFarewell = 1s;

// Lets one request's line and headers through, if they are short and come soon enough.
class Head final : public httplib::Stream {
 public:
  explicit Head(httplib::Stream& stream) : stream_(stream) {}

  ssize_t read(char* data, std::size_t size) override {
    if (bytes_ > kMaxHeadBytes || (bytes_ > 0 && Clock::now() > deadline_)) return -1;
    const ssize_t count = stream_.read(data, size);
    if (bytes_ == 0) deadline_ = Clock::now() + kHttpTimeout;
    if (count > 0) bytes_ += count;
    return count;
  }
  ssize_t write(const char* data, std::size_t size) override { return stream_.write(data, size); }
  bool is_readable() const override { return stream_.is_readable(); }
  bool is_writable() const override { return stream_.is_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    stream_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return stream_.socket(); }

 private:
  httplib::Stream& stream_;
  std::size_t bytes_ = 0;
  Clock::time_point deadline_;
};

bool HasBody(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") &&
          request.get_header_value("Content-Length") != "0");
}

// To close with input unread would reset the connection, and the client could lose its answer.
void SeeOff(socket_t socket) {
  shutdown(socket, SHUT_WR);
  std::array<char, 4096> unread;
  const timeval patience{.tv_sec = kLongestFarewell.count(), .tv_usec = 0};
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const Clock::time_point end = Clock::now() + kLongestFarewell;
  for (std::size_t bytes = 0; bytes < kMaxHeadBytes && Clock::now() < end; bytes += unread.size()) {
    if (recv(socket, unread.data(), unread.size(), 0) <= 0) return;
  }
}

}  // namespace

// An open stream or an idle client holds a thread, so a small pool would not do.
class GuardedServer::ThreadEach final : public httplib::TaskQueue {
 public:
  explicit ThreadEach(GuardedServer& server) : server_(server) {}

  void enqueue(std::function<void()> connection) override {
    server_.Admit();
    std::thread([&server = server_, connection = std::move(connection)] {
      connection();
      server.room_.release();
    }).detach();
  }
  void shutdown() override {}

 private:
  GuardedServer& server_;
};

// While it lives, the connection may be dropped.
class GuardedServer::Waiting {
 public:
  Waiting(GuardedServer& server, socket_t socket) : server_(server) {
    const std::lock_guard lock(server_.mutex_);
    place_ = server_.waiting_.insert(server_.waiting_.end(), socket);
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() {
    const std::lock_guard lock(server_.mutex_);
    server_.waiting_.erase(place_);
  }

 private:
  GuardedServer& server_;
  std::list<socket_t>::iterator place_;
};

GuardedServer::GuardedServer() {
  new_task_queue = [this] { return new ThreadEach(*this); };
  set_keep_alive_timeout(kHttpTimeout.count());
  set_keep_alive_max_count(10'000);
}

void GuardedServer::Admit() {
  for (auto patience = 0ms; !room_.try_acquire_for(patience); patience = 10ms) {
    const std::lock_guard lock(mutex_);
    if (!waiting_.empty()) shutdown(waiting_.front(), SHUT_RDWR);
  }
}

bool GuardedServer::process_and_close_socket(socket_t socket) {
  httplib::detail::process_client_socket(socket, kHttpTimeout.count(), 0, kHttpTimeout.count(), 0,
                                         [&](httplib::Stream& stream) {
                                           AnswerAll(stream);
                                           return true;
                                         });
  {
    const Waiting waiting(*this, socket);
    SeeOff(socket);
  }
  return close(socket) == 0;
}

void GuardedServer::AnswerAll(httplib::Stream& stream) {
  for (bool more = true; more;) {
    std::optional<Waiting> waiting(std::in_place, *this, stream.socket());
    bool in_step = false;  // whether the next byte starts a request
    bool closed = false;
    Head head(stream);
    const bool answered = process_request(head, false, closed, [&](httplib::Request& request) {
      waiting.reset();
      in_step = !HasBody(request);
      request.headers.erase("Expect");
      if (in_step) return;
      request.headers.erase("Connection");
      request.set_header("Connection", "close");
    });
    more = answered && in_step && !closed;
  }
}

}  // namespace kith
