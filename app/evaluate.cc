#include "app/command.h"
#include "base/log.h"
#include "stream/files/model_folder.h"
#include "study/channel/evaluation.h"
#include "study/household/evaluation.h"
#include "study/partner/evaluation.h"

namespace kith {
namespace {

class EvaluateCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags.Text("--model", "DIR", model_,
               "Test this model, or `default`, instead of training in folds");
    flags.Text("--fold-by", "ATTRIBUTE", folds_.by,
               "Keep those who share this attribute's value in one fold");
    flags.Number("--folds", folds_.count, 2, 100, "How many folds to train and test in");
    flags.Switch("--channel", through_channel_,
                 "Instead, show how accuracy falls as one channel sees fewer of the ties");
    DeclareChannel(flags, channel_);
    DeclareHouseholdOptions(flags, households_);
    DeclareThreads(flags);
  }

  absl::Status Run() override {
    if (!model_.empty() && model_ != "default") {
      KITH_ASSIGN_OR_RETURN(models_, ModelFolder(model_).Load());
    }
    State state({}, WallClock());
    EventLog events;
    KITH_ASSIGN_OR_RETURN(const Labels labels, Labels::Read(input_, [&](const Event& event) {
                            state.Apply(event);
                            events.Add(event);
                          }));
    KITH_RETURN_IF_ERROR(labels.RequireSome());
    events.SortByStamp();
    if (through_channel_) {
      const std::string report =
          EvaluateThroughChannel(events, labels, channel_, models_, households_);
      ShowProgress("");
      fmt::print("{}", report);
      return absl::OkStatus();
    }
    state.Step([](const StepChanges&) {});

    std::vector<std::string> parts;
    if (labels.has_couples()) {
      const PartnerEvaluation plan{model_.empty() ? nullptr : models_.PartnersOrDefault(), folds_};
      KITH_ASSIGN_OR_RETURN(parts.emplace_back(), EvaluatePartners(state, labels, plan));
      if (const auto transitions = StudyTransitions(events, labels, {.models = {plan.model}})) {
        parts.push_back(fmt::format("# Transitions\n\nThe {} model, replayed day by day.\n\n{}",
                                    models_.partners ? "given" : "default",
                                    DescribeTransitions(*transitions)));
      }
    }
    if (labels.has_households()) {
      const HouseholdEvaluation plan{
          households_, model_.empty() ? std::optional(folds_) : std::nullopt, models_.households};
      KITH_ASSIGN_OR_RETURN(parts.emplace_back(), EvaluateHouseholds(state, labels, plan));
    }
    ShowProgress("");
    fmt::print("{}", fmt::join(parts, "\n"));
    return absl::OkStatus();
  }

 private:
  EventFiles input_;
  std::string model_;
  Models models_;
  FoldPlan folds_;
  bool through_channel_ = false;
  Channel channel_;
  HouseholdOptions households_;
};

const Listed<EvaluateCommand> kListed(
    80, "evaluate", "Measure how well partners and households are found, beside simple baselines");

}  // namespace
}  // namespace kith
