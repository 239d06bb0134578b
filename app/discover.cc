#include "app/command.h"
#include "app/tie_flags.h"
#include "base/log.h"
#include "stream/files/event_files.h"
#include "stream/files/model_folder.h"
#include "stream/files/output_folder.h"
#include "study/pattern/discovery_report.h"

namespace kith {
namespace {

constexpr std::size_t kMaxClusters = 100;
// Ward's method takes time in the square of this.
constexpr std::size_t kMaxSample = 50'000;

template <class Enum, class Target = Enum>
std::vector<std::pair<std::string, Target>> ChoicesOf(std::span<const std::string_view> names) {
  std::vector<std::pair<std::string, Target>> choices;
  for (const std::string_view name : names)
    choices.emplace_back(name, static_cast<Enum>(choices.size()));
  return choices;
}

class DiscoverCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags
        .Text("--out", "DIR", out_,
              "The folder to write patterns.html to, and the model, for --model")
        .Required();
    DeclareTies(flags, state_.ties);
    flags.Switch("--live", options_.live,
                 "Use only one-hop features, so that `serve` can load the model");
    flags.Text("--features", "LIST", options_.features,
               "fsfs, or features by name or number, or the sets all, centrality, efficiency, "
               "transitivity, ego, shape (default: compare the usual sets)");
    flags.Choice(
        "--method", options_.method, ChoicesOf<ClusterMethod>(kClusterMethodNames),
        "How to cluster (default ward). `rule` draws the named patterns, and writes no model");
    flags.Choice("--count-by", options_.count_by,
                 ChoicesOf<CountRule, std::optional<CountRule>>(kCountRuleNames),
                 "What chooses the number of clusters (default: the silhouette, and then clusters "
                 "with clear parts are split)");
    flags.Number("--clusters", options_.clusters, 1, kMaxClusters, "Find this many instead");
    flags.Number("--sample", options_.sample, kFewestEgos, kMaxSample,
                 "Look at no more egos than this");
    flags.Number("--max-ego", state_.max_ego, 1, kLargestMaxEgo,
                 "Leave out egos with more friends");
    flags.Switch("--opt-in", state_.opt_in, "Leave out every profile that has not consented");
    DeclareThreads(flags);
  }

  absl::Status Run() override {
    KITH_RETURN_IF_ERROR(Check(options_));
    FindInteractions(state_.ties, input_);
    State state(state_, WallClock());
    KITH_RETURN_IF_ERROR(ReadEvents(input_, [&](const Event& event) { state.Apply(event); }));
    state.Step([](const StepChanges&) {});
    Log("{}", state.DescribeTies());

    KITH_ASSIGN_OR_RETURN(const Discovery found, Discover(state, options_));
    OutputFolder folder(out_);
    folder.Write("patterns.html",
                 [&](OutputFolder::Append append) { append(PageOf(state, found, options_)); });
    if (found.model) KITH_RETURN_IF_ERROR(ModelFolder(out_).Save({.patterns = found.model}));
    KITH_RETURN_IF_ERROR(folder.Commit());
    ShowProgress("");
    fmt::print("{}", SummaryOf(found, options_));
    return absl::OkStatus();
  }

 private:
  EventFiles input_;
  std::string out_;
  StateOptions state_;
  DiscoveryOptions options_;
};

const Listed<DiscoverCommand> kDiscoverListed(
    85, "discover", "Find the kinds of neighbourhood in a graph, and draw them");

}  // namespace
}  // namespace kith
