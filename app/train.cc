#include "app/command.h"
#include "base/log.h"
#include "stream/files/model_folder.h"
#include "study/partner/training.h"

namespace kith {
namespace {

class TrainCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags.Text("--out", "DIR", out_, "The folder to write the model to, for --model").Required();
    flags.Choice(
        "--ranker", ranker_,
        {{"live", Ranker::kLive}, {"softmax", Ranker::kSoftmax}, {"trees", Ranker::kTrees}},
        "Fit only this one, instead of comparing all three. `live` is as cheap to serve as the "
        "default model");
    DeclareThreads(flags);
  }

  absl::Status Run() override {
    State state({}, WallClock());
    KITH_ASSIGN_OR_RETURN(const Labels labels,
                          Labels::Read(input_, [&](const Event& event) { state.Apply(event); }));
    state.Step([](const StepChanges&) {});
    const std::vector<LabelledEgo> egos = labels.Egos(state);

    std::vector<TrainedModel> models;
    std::vector<const char*> names;
    for (const Ranker ranker : kRankers) {
      if (ranker_ && ranker != ranker_) continue;
      names.push_back(kRankerNames[static_cast<std::size_t>(ranker)]);
      ShowProgress(fmt::format("fitting {}", names.back()));
      KITH_ASSIGN_OR_RETURN(models.emplace_back(), TrainPartnerModel(state, egos, ranker));
      Log("{}: a log loss of {:.3f} on held-out couples", names.back(),
          models.back().held_out_loss);
    }
    const std::size_t best = BestValue(models);
    const PartnerModel& model = *models[best].model;
    KITH_RETURN_IF_ERROR(ModelFolder(out_).Save({.partners = models[best].model}));
    Log("wrote the {} model, fitted on {}", names[best], model.message().fitted_on());
    if (!model.message().calibrated()) {
      Warn(
          "too few labels say who is single, so `probability` is not calibrated on this data: it "
          "keeps the default single-or-not model");
    }
    return absl::OkStatus();
  }

 private:
  EventFiles input_;
  std::string out_;
  std::optional<Ranker> ranker_;
};

const Listed<TrainCommand> kListed(70, "train", "Fit a partner model to known couples");

}  // namespace
}  // namespace kith
