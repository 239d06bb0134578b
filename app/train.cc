#include "app/command.h"
#include "base/log.h"
#include "stream/files/model_folder.h"
#include "study/household/setting.h"
#include "study/partner/training.h"

namespace kith {
namespace {

class TrainCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags.Text("--out", "DIR", out_, "The folder to write the models to, for --model").Required();
    flags.Choice(
        "--ranker", ranker_,
        {{"live", Ranker::kLive}, {"softmax", Ranker::kSoftmax}, {"trees", Ranker::kTrees}},
        "For partners, fit only this one, instead of comparing all three. `live` is as cheap to "
        "serve as the "
        "default model");
    DeclareHouseholdOptions(flags, households_);
    DeclareThreads(flags);
  }

  absl::Status Run() override {
    State state({}, WallClock());
    KITH_ASSIGN_OR_RETURN(const Labels labels,
                          Labels::Read(input_, [&](const Event& event) { state.Apply(event); }));
    KITH_RETURN_IF_ERROR(labels.RequireSome());
    state.Step([](const StepChanges&) {});

    // Too few labels of one kind do not hold up the other.
    Models models;
    std::vector<absl::Status> failures;
    if (labels.has_couples()) failures.push_back(TrainPartners(state, labels, models));
    if (labels.has_households()) failures.push_back(TrainHouseholds(state, labels, models));
    std::erase(failures, absl::OkStatus());
    const bool any = models.partners || models.households;
    for (std::size_t i = any ? 0 : 1; i < failures.size(); ++i) Warn("{}", MessageOf(failures[i]));
    return any ? ModelFolder(out_).Save(models) : failures.front();
  }

 private:
  absl::Status TrainPartners(State& state, const Labels& labels, Models& models) const {
    const std::vector<LabelledEgo> egos = labels.Egos(state);
    std::vector<TrainedModel> trained;
    std::vector<const char*> names;
    for (const Ranker ranker : kRankers) {
      if (ranker_ && ranker != ranker_) continue;
      names.push_back(kRankerNames[static_cast<std::size_t>(ranker)]);
      ShowProgress(fmt::format("fitting {}", names.back()));
      KITH_ASSIGN_OR_RETURN(trained.emplace_back(), TrainPartnerModel(state, egos, ranker));
      Log("{}: a log loss of {:.3f} on held-out couples", names.back(),
          trained.back().held_out_loss);
    }
    const std::size_t best = BestValue(trained);
    models.partners = trained[best].model;
    Log("partners get the {} model, fitted on {}", names[best],
        models.partners->message().fitted_on());
    if (!models.partners->message().calibrated()) {
      Warn(
          "too few labels say who is single, so `probability` is not calibrated on this data: it "
          "keeps the default single-or-not model");
    }
    return absl::OkStatus();
  }

  absl::Status TrainHouseholds(const State& state, const Labels& labels, Models& models) const {
    const HouseholdSetting setting(state, labels, households_);
    ShowProgress("fitting households");
    KITH_ASSIGN_OR_RETURN(const auto candidates, setting.Train(setting.labels()));
    for (const HouseholdCandidate& candidate : candidates) {
      Log("{}: a log loss of {:.4f} on held-out households", candidate.name,
          candidate.held_out_loss);
    }
    const HouseholdCandidate& best = Best(candidates);
    models.households = best.model;
    Log("households get the {}, fitted on {}", best.name, best.model->message().fitted_on());
    return absl::OkStatus();
  }

  EventFiles input_;
  std::string out_;
  std::optional<Ranker> ranker_;
  HouseholdOptions households_;
};

const Listed<TrainCommand> kListed(70, "train", "Fit models to known couples and households");

}  // namespace
}  // namespace kith
