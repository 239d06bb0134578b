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

  // Only predicted partners and households have a truth.
  std::optional<bool> IsRight(const v1::Change& change) const {
    const Time time = FromTimestamp(change.time()).value_or(Time());
    if (change.kind() <= v1::Change::partner_lost) {
      return labels_.IsRight(change.id(), time, change.before(), change.after());
    }
    if (change.kind() != v1::Change::household_joined &&
        change.kind() != v1::Change::household_left) {
      return std::nullopt;
    }
    return MovedLately(*residents_.at(change.id()), time);
  }

 private:
  Labels labels_;
  std::map<std::string, const TownTruth::Resident*> residents_;
};

// The latest, with only a few of those that have no truth, which outnumber the rest.
void PrintLatest(const std::vector<v1::Change>& changes, const TownJudge& judge) {
  std::vector<std::string> lines;
  std::size_t unjudged = 0;
  for (auto change = changes.rbegin(); change != changes.rend() && lines.size() < kLinesShown;
       ++change) {
    const std::optional<bool> right = judge.IsRight(*change);
    if (!right && unjudged > lines.size() / 8) continue;
    unjudged += right ? 0 : 1;
    const std::string mark = right ? (*right ? "right" : "wrong") : "";
    lines.push_back(fmt::format("{}  {:<5}  {}: {}", DateOf(*change), mark, Headline(*change),
                                change->reason()));
  }
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) fmt::print("{}\n", *line);
}

void PrintScore(const std::vector<v1::Change>& changes, const TownJudge& judge) {
  struct Tally {
    int all = 0, judged = 0, right = 0;
  };
  std::map<v1::Change::Kind, Tally> tallies;
  for (const v1::Change& change : changes) {
    if (change.cause() == v1::Change::model) continue;
    const std::optional<bool> right = judge.IsRight(change);
    Tally& tally = tallies[change.kind()];
    ++tally.all;
    tally.judged += right ? 1 : 0;
    tally.right += right.value_or(false) ? 1 : 0;
  }
  fmt::print("\nAll changes but those of a new model, against the simulation's truth:\n");
  for (const auto& [kind, tally] : tallies) {
    fmt::print("  {:<22}{:>6}{}\n", v1::Change::Kind_Name(kind), tally.all,
               tally.judged == 0 ? "" : fmt::format(", of which {} right", tally.right));
  }
}

// Notes each model that Kith learns from the people who declare.
class LearningLog {
 public:
  void Note(const Engine& engine) {
    const std::shared_ptr<const PartnerModel>& model = engine.options().models.learned_partners;
    if (std::exchange(last_, model) == model) return;
    lines_ += fmt::format("  {}  {}\n", FormatTime(engine.state().facts().now()).substr(0, 10),
                          model->Describe());
  }

  void Print(const v1::Scorecard& scorecard) const {
    if (!last_) {
      fmt::print(
          "\nToo few couples declared themselves to learn from, so Kith named closest friends and "
          "no partners.\n");
      return;
    }
    fmt::print(
        "\nKith named only closest friends at first, and learned of partners as people "
        "declared:\n{}"
        "It had ranked first {} of the {} partners who were declared, and {} of its {} partner "
        "verdicts that met a declaration were right.\n",
        lines_, scorecard.ranked_first(), scorecard.partners_declared(), scorecard.verdicts_right(),
        scorecard.verdicts_tested());
  }

 private:
  std::shared_ptr<const PartnerModel> last_;
  std::string lines_;
};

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
    LearningLog learning;
    Replay replay({.spectrum = false},
                  {.every = std::chrono::days(1),
                   .changes_after = town_.Start(),
                   .after_period = [&](const Engine& engine) { learning.Note(engine); }},
                  town_.Start());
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
    learning.Print(replay.engine().partners()->scorecard());
    PrintScore(replay.changes(), judge);
    return absl::OkStatus();
  }

 private:
  TownOptions town_;
  bool watch_ = false;
  Duration pace_ = std::chrono::seconds(2);
  HttpOptions http_;
};

const Listed<DemoCommand> kDemoListed(100, "demo", "Watch Kith follow a simulated town");

}  // namespace
}  // namespace kith
