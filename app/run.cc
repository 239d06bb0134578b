#include <absl/strings/str_split.h>

#include "app/command.h"
#include "app/tie_flags.h"
#include "base/log.h"
#include "base/text.h"
#include "infer/withheld.h"
#include "stream/files/event_files.h"
#include "stream/files/model_folder.h"
#include "stream/files/pattern_files.h"
#include "stream/files/pattern_history.h"
#include "stream/files/results.h"

namespace kith {
namespace {

absl::Status ParseMeasures(const std::string& list, std::vector<Measure>& measures) {
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(list, ','))) {
    const std::string name = Keyword(word);
    if (name != "all" && std::ranges::count(kMeasureNames, name) == 0) {
      return WrongCall("there is no measure `{}`", word);
    }
    for (std::size_t i = 0; i < kMeasureNames.size(); ++i) {
      const auto measure = static_cast<Measure>(i);
      const bool has_column = measure == Measure::kEmbeddedness ||
                              measure == Measure::kDispersion ||
                              std::ranges::count(measures, measure) > 0;
      if (!has_column && (name == "all" || name == NameOf(measure))) measures.push_back(measure);
    }
  }
  return absl::OkStatus();
}

class RunCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags.Text("--out", "DIR", out_, "The folder to write the results to").Required();
    engine_.closest = true;
    DeclareEngine(flags, engine_, model_);
    flags.Number("--top", top_, 1, kLargestMaxEgo,
                 "How many friends of each ego closest.csv lists");
    flags
        .Add("--measures", "LIST",
             fmt::format("More columns for ties.csv: all, or some of {}",
                         fmt::join(kMeasureNames, ", ")),
             [&](const std::string& list) { return ParseMeasures(list, measures_); })
        .Repeated();
    flags.Number("--batch", options_.batch, 1, 1'000'000'000,
                 "Apply this many events a step (default: all at once)");
    flags.Span("--every", options_.every,
               "Replay by event time in steps like 1d, and write changes.jsonl");
    flags.Moment("--changes-after", options_.changes_after,
                 "With --every, record no change up to this event time");
    flags.Text("--group-by", "ATTRIBUTE", group_by_,
               "Give pattern_shares.csv a row for each value of this attribute");
  }

  absl::Status Run() override {
    if (!model_.empty()) {
      KITH_ASSIGN_OR_RETURN(engine_.models, ModelFolder(model_).Load());
    }
    FindInteractions(engine_.tie_source, input_);
    KITH_RETURN_IF_ERROR(FollowPatterns());
    Replay& replay = replay_.emplace(engine_, options_, WallClock());
    KITH_RETURN_IF_ERROR(replay.Read(input_));
    replay.Finish();

    const State& state = replay.engine().state();
    OutputFolder folder(out_);
    if (engine_.ties) WriteTies(state, measures_, folder);
    WriteVerdicts(replay.engine(), folder);
    if (engine_.closest) WriteClosest(replay.engine(), top_, folder);
    if (engine_.spectrum) {
      WriteEigenvalues(replay.spectrum().value_or(std::vector<Eigenpair>()), folder);
    }
    if (options_.by_period()) WriteChanges(replay.changes(), folder);
    if (history_) KITH_RETURN_IF_ERROR(WriteHistory(replay, folder));
    if (engine_.features) WriteFeatures(state, folder);
    if (engine_.subgraphs) WriteSubgraphs(state, folder);
    KITH_RETURN_IF_ERROR(folder.Commit());

    if (!replay.spectrum().ok()) {
      Warn("eigenvalues.csv is empty: {}", MessageOf(replay.spectrum().status()));
    }
    if (const auto loops = state.facts().self_friendships()) {
      Warn("skipped {} self-friendship{}", loops, loops == 1 ? "" : "s");
    }
    if (state.graph().lists().friendships() == 0 && !engine_.tie_source.from_interactions &&
        !state.facts().interactions().log().empty()) {
      Warn("there are interactions and no friendships: try --ties-from interactions");
    }
    if (const auto& model = replay.engine().options().models.learned_partners) {
      Log("partners are judged by {}", model->Describe());
    }
    Log("{}, {}", state.DescribeTies(), DescribeWithheld(state.facts()));
    return absl::OkStatus();
  }

 private:
  absl::Status FollowPatterns() {
    if (!engine_.patterns && !group_by_.empty())
      return WrongCall("--group-by needs patterns in --only");
    if (!engine_.patterns || (!options_.by_period() && group_by_.empty())) return absl::OkStatus();
    history_.emplace(engine_.models);
    options_.after_period = [this](const Engine& engine) {
      history_->Record(
          engine, replay_->timed() ? std::optional(engine.state().facts().now()) : std::nullopt);
    };
    return absl::OkStatus();
  }

  absl::Status WriteHistory(const Replay& replay, OutputFolder& folder) const {
    const State& state = replay.engine().state();
    if (options_.by_period()) {
      history_->WriteTimeline(state, folder);
      history_->WriteMoves(replay.changes(), folder);
    }
    return history_->WriteShares(state, group_by_, folder);
  }

  EventFiles input_;
  std::string out_, model_, group_by_;
  std::vector<Measure> measures_;
  std::size_t top_ = 5;
  EngineOptions engine_;
  ReplayOptions options_;
  std::optional<Replay> replay_;
  std::optional<PatternHistory> history_;
};

const Listed<RunCommand> kRunListed(10, "run",
                                    "Compute ties, partners, households and patterns from files");

}  // namespace
}  // namespace kith
