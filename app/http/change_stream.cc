#include "app/http/change_stream.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// So that proxies keep the connection, and a client that has gone is noticed.
constexpr Duration kHeartbeat = 5s;
constexpr std::string_view kComment = ":\n\n";

}  // namespace

std::string ChangeStream::Next() {
  if (!std::exchange(opened_, true)) return Open();
  for (const Time end = WallClock() + kHeartbeat; WallClock() < end;) {
    bool missed = false;
    const auto batch = log_.Await(next_batch_, end - WallClock(), missed);
    if (missed) return "";
    std::string text = batch ? Render(*batch, false) : "";
    if (!text.empty()) return text;
  }
  return std::string(kComment);
}

std::string ChangeStream::Open() {
  // With an id, so that a client that loses the stream before its first change can resume too.
  const std::string opening = fmt::format("retry: 1000\nid: {}\n\n", place_.ToText());
  const auto missed = log_.Since(filter_, place_);
  return missed.ok() ? opening + Render(**missed, true) : "";
}

std::string ChangeStream::Render(const ChangeLog::Batch& batch, bool whole) {
  const Time now = WallClock();
  allowance_ = std::clamp(
      allowance_ + kEventsPerSecond * Seconds(now - std::exchange(last_sent_, now)), 0.0, kBurst);
  std::vector<std::size_t> wanted;
  StreamPlace ahead = place_;
  for (std::size_t i = 0; i < batch.entries().size(); ++i) {
    const ChangeLog::Entry& entry = *batch.entries()[i];
    if (filter_.Admits(entry.change) && ahead.Pass(entry.cursor)) wanted.push_back(i);
  }
  const std::size_t skipped =
      whole ? 0 : wanted.size() - std::min(wanted.size(), static_cast<std::size_t>(allowance_));
  if (!whole) allowance_ -= static_cast<double>(wanted.size() - skipped);
  std::string text;
  if (skipped > 0) text = fmt::format("event: skipped\ndata: {{\"changes\":{}}}\n\n", skipped);
  for (std::size_t n = 0; n < wanted.size(); ++n) {
    place_.Pass(batch.entries()[wanted[n]]->cursor);
    if (n >= skipped)
      text += fmt::format("id: {}\ndata: {}\n\n", place_.ToText(), batch.Json(wanted[n]));
  }
  return text;
}

}  // namespace kith
