#include "app/command.h"
#include "app/study_input.h"
#include "base/log.h"
#include "stream/files/model_folder.h"
#include "study/channel/evaluation.h"
#include "study/household/evaluation.h"
#include "study/partner/evaluation.h"
#include "study/partner/mixing.h"
#include "study/partner/transitions.h"

namespace kith {
namespace {

class EvaluateCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    input_.Declare(flags);
    flags.Text("--model", "DIR", model_,
               "Test this model, or `default`, instead of training in folds");
    flags.Text("--fold-by", "ATTRIBUTE", folds_.by,
               "Keep those who share this attribute's value in one fold");
    flags.Number("--folds", folds_.count, 2, 100, "How many folds to train and test in");
    flags
        .Add("--split-by", "ATTRIBUTE", "Also give each ranking's precision@1 by this attribute",
             [&](const std::string& name) {
               partners_.split_by.push_back(name);
               return absl::OkStatus();
             })
        .Repeated();
    DeclarePartneredShare(flags, partners_.partnered_share);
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
    if (through_channel_ && !input_.has_history())
      return WrongCall("--channel needs files or topics");
    KITH_ASSIGN_OR_RETURN(const std::string report, Evaluate());
    ShowProgress("");
    fmt::print("{}", report);
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::string> Evaluate() {
    State state({}, WallClock());
    EventLog events;
    KITH_ASSIGN_OR_RETURN(const Labels labels, input_.Read(state, &events));
    if (const absl::Status some = labels.RequireSome(); !some.ok()) {
      const auto mixing =
          through_channel_ ? std::nullopt : DescribeMixing(state, models_.PartnersOrDefault());
      return mixing ? *mixing : absl::StatusOr<std::string>(some);
    }
    events.SortByStamp();
    if (through_channel_)
      return EvaluateThroughChannel(events, labels, channel_, models_, households_);

    std::vector<std::string> parts;
    if (labels.has_couples()) {
      partners_.model = model_.empty() ? nullptr : models_.PartnersOrDefault();
      partners_.folds = folds_;
      KITH_ASSIGN_OR_RETURN(parts.emplace_back(), EvaluatePartners(state, labels, partners_));
      if (auto transitions = EvaluateTransitions(events, labels, partners_)) {
        parts.push_back(*std::move(transitions));
      }
    }
    if (labels.has_households()) {
      const HouseholdEvaluation plan{
          households_, model_.empty() ? std::optional(folds_) : std::nullopt, models_.households};
      KITH_ASSIGN_OR_RETURN(parts.emplace_back(), EvaluateHouseholds(state, labels, plan));
    }
    return fmt::format("{}", fmt::join(parts, "\n"));
  }

  StudyInput input_;
  PartnerEvaluation partners_;
  std::string model_;
  Models models_;
  FoldPlan folds_;
  bool through_channel_ = false;
  Channel channel_;
  HouseholdOptions households_;
};

const Listed<EvaluateCommand> kEvaluateListed(
    80, "evaluate", "Measure how well partners and households are found, beside simple baselines");

}  // namespace
}  // namespace kith
