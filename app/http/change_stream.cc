#include "app/http/change_stream.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// So that proxies keep the connection, and a client that has gone is noticed.
constexpr Duration kHeartbeat = 5s;
constexpr std::string_view kComment = ":\n\n";

}  // namespace

std::string ChangeStream::Next() {
  if (!std::exchange(opened_, true)) {
    const std::string opening = "retry: 1000\n\n";
    if (!after_) return opening;
    const auto missed = log_.Since(filter_, *after_);
    if (!missed.ok()) return "";
    const std::string text = opening + Render(**missed);
    for (const auto& entry : (*missed)->entries()) resent_.insert(entry->cursor.ToText());
    return text;
  }
  for (const Time end = WallClock() + kHeartbeat; WallClock() < end;) {
    bool missed = false;
    const auto batch = log_.Await(next_batch_, end - WallClock(), missed);
    if (missed) return "";
    const std::string text = batch ? Render(*batch) : "";
    if (!text.empty()) return text;
  }
  resent_ = {};
  return std::string(kComment);
}

std::string ChangeStream::Render(const ChangeLog::Batch& batch) {
  const Time now = WallClock();
  allowance_ = std::clamp(
      allowance_ + kEventsPerSecond * Seconds(now - std::exchange(last_sent_, now)), 0.0, kBurst);
  std::vector<std::size_t> wanted;
  for (std::size_t i = 0; const auto& entry : batch.entries()) {
    if (filter_.Admits(entry->change) &&
        (resent_.empty() || !resent_.contains(entry->cursor.ToText())))
      wanted.push_back(i);
    ++i;
  }
  const std::size_t sent = std::min(wanted.size(), static_cast<std::size_t>(allowance_));
  allowance_ -= static_cast<double>(sent);
  std::string text;
  if (sent < wanted.size())
    text = fmt::format("event: skipped\ndata: {{\"changes\":{}}}\n\n", wanted.size() - sent);
  for (const std::size_t i : std::span(wanted).last(sent)) text += batch.Event(i);
  return text;
}

}  // namespace kith
