#include <map>

#include "app/account.h"
#include "app/command.h"
#include "app/watch.h"
#include "base/log.h"
#include "base/timestamp.h"
#include "stream/files/replay.h"
#include "study/labels.h"
#include "study/town_truth.h"

namespace kith {
namespace {

constexpr std::size_t kLinesShown = 30;

class TownJudge {
 public:
  explicit TownJudge(const TownTruth& truth) : labels_(Labels::Of(Declarations(truth))) {
    for (const TownTruth::Resident& resident : truth.residents) residents_[resident.id] = &resident;
  }

  // Patterns have no truth.
  std::optional<bool> IsRight(const v1::Change& change) const {
    if (change.kind() != v1::Change::household_joined &&
        change.kind() != v1::Change::household_left) {
      return labels_.IsRight(change);
    }
    return MovedLately(*residents_.at(change.id()), FromTimestamp(change.time()).value_or(Time()));
  }

 private:
  Labels labels_;
  std::map<std::string, const TownTruth::Resident*> residents_;
};

// The latest, with only a few changes of pattern, which outnumber all the rest.
void PrintLatest(const std::vector<v1::Change>& changes, const TownJudge& judge) {
  std::vector<std::string> lines;
  std::size_t patterns = 0;
  for (auto change = changes.rbegin(); change != changes.rend() && lines.size() < kLinesShown;
       ++change) {
    const std::optional<bool> right = judge.IsRight(*change);
    if (!right && patterns > lines.size() / 8) continue;
    patterns += right ? 0 : 1;
    const std::string mark = right ? (*right ? "right" : "wrong") : "";
    lines.push_back(fmt::format("{}  {:<5}  {}: {}", DateOf(*change), mark, Headline(*change),
                                change->reason()));
  }
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) fmt::print("{}\n", *line);
}

void PrintScore(const std::vector<v1::Change>& changes, const TownJudge& judge) {
  struct Tally {
    int all = 0, right = 0;
  };
  std::map<v1::Change::Kind, Tally> tallies;
  for (const v1::Change& change : changes) {
    ++tallies[change.kind()].all;
    tallies[change.kind()].right += judge.IsRight(change).value_or(false) ? 1 : 0;
  }
  fmt::print("\nAll changes, against the simulation's truth, which Kith never saw:\n");
  for (const auto& [kind, tally] : tallies) {
    fmt::print(
        "  {:<18}{:>6}{}\n", v1::Change::Kind_Name(kind), tally.all,
        kind == v1::Change::pattern_changed ? "" : fmt::format(", of which {} right", tally.right));
  }
}

class DemoCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareTown(flags, town_);
    flags.Switch("--watch", watch_, "Follow the town on the dashboard, until Ctrl-C");
    flags.Span("--pace", pace_, "With --watch, how long a day takes");
    http_.Declare(
        flags,
        "With --watch, where the dashboard is (default 127.0.0.1:8080, or else a free port)");
  }

  absl::Status Run() override {
    if (watch_) return WatchTown(town_, pace_, http_);
    Replay replay({.spectrum = false}, {.every = std::chrono::days(1), .changes_after = kTownStart},
                  kTownStart);
    std::size_t events = 0;
    const TownTruth truth = SimulateTown(town_, [&](const Event& event) {
      replay.Apply(event);
      ++events;
    });
    replay.Finish();
    ShowProgress("");

    fmt::print(
        "A simulated town of {} made-up people, over {} days and {} events. The latest "
        "changes:\n\n",
        town_.people, town_.days, events);
    const TownJudge judge(truth);
    PrintLatest(replay.changes(), judge);
    PrintScore(replay.changes(), judge);
    return absl::OkStatus();
  }

 private:
  TownOptions town_;
  bool watch_ = false;
  Duration pace_ = std::chrono::seconds(2);
  HttpOptions http_;
};

const Listed<DemoCommand> kListed(100, "demo", "Watch Kith follow a simulated town");

}  // namespace
}  // namespace kith
