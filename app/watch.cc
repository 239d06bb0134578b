#include "app/watch.h"

#include "app/command.h"
#include "app/http/server.h"
#include "base/log.h"
#include "stream/files/replay.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// These pass at once, so that the feed does not start empty.
constexpr std::uint32_t kDaysOfHistory = 60;

class Watch {
 public:
  Watch(const TownOptions& town, Duration pace) : town_(town), pace_(pace) {}

  absl::Status Run(const HttpOptions& http) {
    auto address =
        StartHttpServer(http.address.value_or(HttpAddress{"127.0.0.1", 8080}), http.token, api_);
    if (!address.ok() && !http.address)
      address = StartHttpServer({"127.0.0.1", 0}, http.token, api_);
    KITH_RETURN_IF_ERROR(address.status());
    fmt::print("A simulated town of {} made-up people is at {}/ until you press Ctrl-C.\n",
               town_.people, address->Url());
    std::ignore = std::fflush(stdout);

    SimulateTown(town_, [&](const Event& event) {
      if (stop_) return;
      replay_.Apply(event);
      ++vitals_.events;
    });
    if (!stop_) replay_.Finish();
    ShowProgress("");
    if (!stop_) Log("the last day is over");
    while (!stop_) Attend(replay_.engine(), 1s);
    return absl::OkStatus();
  }

 private:
  void AfterDay(const Engine& engine) {
    for (; logged_ < std::ssize(replay_.changes()); ++logged_) {
      api_.changes().Add({0, 0, logged_}, replay_.changes()[logged_]);
      ++vitals_.changes[replay_.changes()[logged_].kind()][replay_.changes()[logged_].cause()];
    }
    ++days_;
    Attend(engine, days_ > std::min(kDaysOfHistory, town_.days / 2) ? pace_ : 0s);
  }

  void Attend(const Engine& engine, Duration span) {
    vitals_.Observe(engine);
    const auto end = std::chrono::steady_clock::now() + span;
    for (bool more = true; more; more = !stop_ && std::chrono::steady_clock::now() < end) {
      vitals_.turned = WallClock();
      api_.desk().AttendUntil(std::min(end, std::chrono::steady_clock::now() + 100ms), engine,
                              vitals_);
    }
  }

  const std::atomic<bool>& stop_ = CatchStopSignals();
  TownOptions town_;
  Duration pace_;
  Api api_;
  Replay replay_{{.spectrum = false},
                 {.every = std::chrono::days(1),
                  .changes_after = town_.Start(),
                  .after_period = [this](const Engine& engine) { AfterDay(engine); }},
                 town_.Start()};
  Vitals vitals_{.phase = Vitals::Phase::kLive, .ready = true};
  std::int64_t logged_ = 0;
  std::uint32_t days_ = 0;
};

}  // namespace

absl::Status WatchTown(const TownOptions& town, Duration pace, const HttpOptions& http) {
  static Watch watch(town, pace);  // the server's threads use it until the process ends
  return watch.Run(http);
}

}  // namespace kith
