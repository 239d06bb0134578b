#include "app/command.h"
#include "app/study_input.h"
#include "base/log.h"
#include "infer/partner/training.h"
#include "stream/files/model_folder.h"
#include "study/household/setting.h"
#include "study/partner/outcomes.h"

namespace kith {
namespace {

class TrainCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    input_.Declare(flags);
    flags.Text("--out", "DIR", out_, "The folder to write the models to, for --model").Required();
    flags.Choice(
        "--ranker", partners_.ranker,
        {{"live", Ranker::kLive}, {"softmax", Ranker::kSoftmax}, {"trees", Ranker::kTrees}},
        "For partners: the first stage alone, or with this second stage (default: the better of "
        "live and softmax)");
    flags.Switch("--ranking-only", ranking_only_,
                 "For partners, fit no probability, as for a model that other networks will use");
    DeclarePartneredShare(flags, partners_.partnered_share);
    DeclareHouseholdOptions(flags, households_);
    DeclareThreads(flags);
  }

  absl::Status Run() override {
    State state({}, WallClock());
    KITH_ASSIGN_OR_RETURN(const Labels labels, input_.Read(state));
    KITH_RETURN_IF_ERROR(labels.RequireSome());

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
  absl::Status TrainPartners(const State& state, const Labels& labels, Models& models) const {
    ShowProgress("fitting partners");
    TrainingOptions options = partners_;
    options.calibrates = !ranking_only_;
    KITH_ASSIGN_OR_RETURN(const TrainedModel trained,
                          TrainPartnerModel(SampleOf(state, labels.Egos(state)), options));
    Log("{}: a log loss of {:.3f} on held-out couples",
        kRankerNames[static_cast<std::size_t>(trained.ranker)], trained.held_out_loss);
    Log("partners get {}", trained.model->Describe());
    models.partners = trained.model;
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

  StudyInput input_;
  std::string out_;
  TrainingOptions partners_;
  bool ranking_only_ = false;
  HouseholdOptions households_;
};

const Listed<TrainCommand> kTrainListed(70, "train", "Fit models to known couples and households");

}  // namespace
}  // namespace kith
