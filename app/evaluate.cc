#include "app/command.h"
#include "base/log.h"
#include "stream/files/model_folder.h"
#include "study/partner/evaluation.h"

namespace kith {
namespace {

class EvaluateCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags.Text("--model", "DIR", model_,
               "Test this model, or `default`, instead of training in folds");
    flags.Text("--fold-by", "ATTRIBUTE", plan_.fold_by,
               "Keep those who share this attribute's value in one fold");
    flags.Number("--folds", plan_.folds, 2, 100, "How many folds to train and test in");
    DeclareThreads(flags);
  }

  absl::Status Run() override {
    if (!model_.empty()) {
      KITH_ASSIGN_OR_RETURN(const Models models,
                            model_ == "default" ? Models() : ModelFolder(model_).Load());
      plan_.model = models.PartnersOrDefault();
    }
    State state({}, WallClock());
    EventLog events;
    KITH_ASSIGN_OR_RETURN(const Labels labels, Labels::Read(input_, [&](const Event& event) {
                            state.Apply(event);
                            events.Add(event);
                          }));
    state.Step([](const StepChanges&) {});
    KITH_ASSIGN_OR_RETURN(std::string report, EvaluatePartners(state, labels, plan_));

    events.SortByStamp();
    if (const auto transitions = StudyTransitions(events, labels, {.models = {plan_.model}})) {
      report += fmt::format("\n# Transitions\n\nThe {} model, replayed day by day.\n\n{}",
                            model_.empty() || model_ == "default" ? "default" : "given",
                            DescribeTransitions(*transitions));
    }
    ShowProgress("");
    fmt::print("{}", report);
    return absl::OkStatus();
  }

 private:
  EventFiles input_;
  std::string model_;
  PartnerEvaluation plan_;
};

const Listed<EvaluateCommand> kListed(
    80, "evaluate", "Measure how well partners are found, beside simple baselines");

}  // namespace
}  // namespace kith
