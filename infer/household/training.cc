#include "infer/household/training.h"

#include <numeric>

#include "base/parallel.h"
#include "infer/learning/choices.h"
#include "infer/learning/scoring.h"

namespace kith {
namespace {

constexpr std::size_t kFewestSharedHouseholds = 20;
constexpr std::size_t kFewestOfEachClass = 10;
constexpr std::size_t kMostProfiles = 3'000;
constexpr int kMostPairTrees = 400;
constexpr double kSpectralHandicap = 1.03;
constexpr double kWholeHouseholds = 0.85;

// A candidate pair whose first profile has a label.
struct LabelledPair {
  ProfileId a, b;
  double odds;  // by the weights of evidence
  bool labelled, housemates;
};

// Labels are seldom a fair sample of pairs. If one household in a hundred is known, a hundredth of
// the housemates are labelled pairs, and a ten-thousandth of the others.
struct Coverage {
  static Coverage Of(std::vector<LabelledPair> examples) {
    std::ranges::stable_sort(examples, std::greater(), &LabelledPair::odds);
    const auto likeliest = [&](double count) {
      return std::span(examples).first(
          std::min(examples.size(), static_cast<std::size_t>(count) + 1));
    };
    const auto count = [](std::span<const LabelledPair> some, bool LabelledPair::* is) {
      return static_cast<double>(std::ranges::count_if(some, is));
    };
    const double known = count(examples, &LabelledPair::housemates);
    const auto sure = likeliest(known / 2);
    const double housemates =
        (count(sure, &LabelledPair::labelled) + 1) / static_cast<double>(sure.size() + 1);
    const auto hard = likeliest(4 * known / housemates);
    const double others =
        static_cast<double>(hard.size()) - count(hard, &LabelledPair::housemates) / housemates;
    return {housemates,
            (count(hard, &LabelledPair::labelled) - count(hard, &LabelledPair::housemates) + 1) /
                std::max(others, 1.0)};
  }

  // Then someone with no label is no housemate of someone with one.
  bool whole_households() const { return housemates >= kWholeHouseholds; }
  double offset() const {
    return whole_households() ? 0 : std::log(std::min(1.0, others / housemates));
  }

  double housemates, others;  // the share of each whose second profile has a label
};

class PairTrainer {
 public:
  PairTrainer(const Scene& scene, const HouseholdScorer& scorer, const HouseholdLabels& labels)
      : scene_(scene),
        scorer_(scorer),
        labels_(labels),
        names_(PairFeatureNames(scorer.roster().columns())) {}

  absl::Status Gather() {
    std::vector<ProfileId> labelled = scene_.population.Shuffled();
    std::erase_if(labelled, [&](ProfileId id) { return labels_[id] == 0; });
    absl::flat_hash_map<std::uint64_t, std::size_t>
        places;  // of each household, by its first member
    for (const ProfileId id : labelled) places.try_emplace(labels_[id], places.size());
    std::vector<LabelledPair> examples = Examples(labelled);
    const Coverage coverage = Coverage::Of(examples);

    std::vector<float> row;
    for (const LabelledPair& example : examples) {
      if (!example.labelled && !coverage.whole_households()) continue;
      scorer_.Features(scorer_.roster().Compare(scene_, example.a, example.b), row);
      all_.AddYesOrNo(row, example.housemates);
      held_out_.push_back(places[labels_[example.a]] % 4 == 0);
    }
    const std::size_t yes = all_.size() - all_.noes();
    if (std::min(yes, all_.noes()) < kFewestOfEachClass) {
      return Failure(
          "of the labelled pairs that are worth comparing, {} are housemates and {} are not: "
          "a household model needs {} of each",
          yes, all_.noes(), kFewestOfEachClass);
    }
    base_.set_fitted_on(
        fmt::format("{} profiles in {} households", labelled.size(), places.size()));
    base_.set_offset(std::round(coverage.offset() * 1e6) / 1e6);
    SketchOf(scene_.population, labels_).WriteTo(base_);
    for (const Column& column : scorer_.roster().columns()) {
      auto* const added = base_.add_columns();
      added->set_name(column.name());
      added->set_type(std::string(NameOf(column.type())));
    }
    return absl::OkStatus();
  }

  // The regression, and the trees.
  absl::StatusOr<std::array<HouseholdCandidate, 2>> Train(std::size_t eigenvectors) const {
    Choices all = all_;
    for (std::size_t i = 0; eigenvectors == 0 && i < all.size(); ++i) {
      std::fill_n(&all.rows[i * all.width + kSpectralInput], kSpectralInputs, 0);
    }
    const Choices trained = Those(all, [&](std::size_t i) { return !held_out_[i]; });
    const Choices tested = Those(all, [&](std::size_t i) { return held_out_[i]; });

    v1::HouseholdModel trial;
    v1::HouseholdModel final = base_;
    final.set_eigenvectors(static_cast<std::uint32_t>(eigenvectors));
    const std::string suffix = eigenvectors > 0 ? " with the spectral feature" : "";
    *trial.mutable_regression() = Named(names_, FitLogistic(trained));
    *final.mutable_regression() = Named(names_, FitLogistic(all));
    KITH_ASSIGN_OR_RETURN(const auto regression,
                          Offer("regression" + suffix, trial, tested, final));

    const Choices doubts = InDoubt(tested, trial);
    KITH_RETURN_IF_ERROR(
        Grow(trial, trained, kMostPairTrees, doubts.size() > 0 ? &doubts : nullptr));
    KITH_RETURN_IF_ERROR(Grow(final, all, trial.trees().roots_size(), nullptr));
    KITH_ASSIGN_OR_RETURN(const auto trees, Offer("trees" + suffix, trial, tested, final));
    return std::array{regression, trees};
  }

 private:
  std::vector<LabelledPair> Examples(std::span<const ProfileId> labelled) const {
    labelled = labelled.first(std::min(labelled.size(), kMostProfiles));
    const std::vector<std::uint64_t>& hashes = scene_.population.name_hashes;
    std::vector<std::vector<LabelledPair>> found(labelled.size());
    ParallelFor(labelled.size(), 32, [&](std::size_t i) {
      const ProfileId a = labelled[i];
      std::vector<ProfileId> others = scorer_.roster().Candidates(scene_, a);
      std::erase_if(others, [&](ProfileId b) { return hashes[b] < hashes[a]; });  // each pair once
      scene_.population.Shuffle(others);
      scorer_.roster().CompareAll(scene_, a, others, [&](const Comparison& pair) {
        found[i].push_back({a, pair.b, scorer_.weights().Odds(pair), labels_[pair.b] != 0,
                            labels_[pair.b] == labels_[a]});
      });
    });
    std::vector<LabelledPair> examples;
    for (const auto& some : found) examples.insert(examples.end(), some.begin(), some.end());
    return examples;
  }

  static Choices Those(const Choices& all, absl::FunctionRef<bool(std::size_t)> wanted) {
    Choices some{.width = all.width, .or_none = true};
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (wanted(i)) some.AddYesOrNo(all.Row(i), all.picks[i] != Choices::kNone);
    }
    return some;
  }

  static Choices InDoubt(const Choices& all, const v1::HouseholdModel& message) {
    return Those(all, [&](std::size_t i) {
      return HouseholdModel::IsInDoubt(Dot(message.regression(), all.Row(i)));
    });
  }

  absl::Status Grow(v1::HouseholdModel& message, const Choices& pairs, int trees,
                    const Choices* held_out) const {
    KITH_ASSIGN_OR_RETURN(*message.mutable_trees(),
                          FitForest(InDoubt(pairs, message), trees, held_out));
    *message.mutable_trees()->mutable_inputs() = message.regression().inputs();
    return absl::OkStatus();
  }

  static absl::StatusOr<HouseholdCandidate> Offer(const std::string& name,
                                                  const v1::HouseholdModel& trial,
                                                  const Choices& tested,
                                                  const v1::HouseholdModel& final) {
    KITH_ASSIGN_OR_RETURN(const auto tried, HouseholdModel::From(trial));
    KITH_ASSIGN_OR_RETURN(const auto model, HouseholdModel::From(final));
    std::vector<double> scores(tested.size());
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = tried->LogOdds(tested.Row(i));
    return HouseholdCandidate{
        name, model, ToShares(tested, scores) / std::max(1.0, static_cast<double>(scores.size()))};
  }

  Scene scene_;
  const HouseholdScorer& scorer_;
  const HouseholdLabels& labels_;
  std::vector<std::string> names_;
  Choices all_{.width = names_.size(), .or_none = true};
  std::vector<bool> held_out_;
  v1::HouseholdModel base_;
};

}  // namespace

HouseholdLabels DeclaredHouseholds(const Population& population) {
  HouseholdLabels labels;
  for (const auto& traits : population.traits) labels.push_back(traits ? traits->household : 0);
  return labels;
}

bool AreEnoughToTrain(const HouseholdLabels& labels) {
  absl::flat_hash_map<std::uint64_t, std::size_t> sizes;
  std::size_t shared = 0;
  for (const std::uint64_t label : labels) {
    if (label != 0) shared += ++sizes[label] == 2 ? 1 : 0;
  }
  return shared >= kFewestSharedHouseholds;
}

LabelSketch SketchOf(const Population& population, const HouseholdLabels& labels) {
  LabelSketch sketch;
  for (ProfileId id = 0; id < labels.size(); ++id) {
    if (labels[id] != 0) sketch.Add(population.name_hashes[id]);
  }
  return sketch;
}

absl::StatusOr<std::vector<HouseholdCandidate>> TrainHouseholdModels(const Scene& scene,
                                                                     const HouseholdScorer& scorer,
                                                                     const HouseholdLabels& labels,
                                                                     std::size_t eigenvectors) {
  if (!AreEnoughToTrain(labels)) {
    return Failure("a household model needs {} known households of two or more",
                   kFewestSharedHouseholds);
  }
  PairTrainer trainer(scene, scorer, labels);
  KITH_RETURN_IF_ERROR(trainer.Gather());
  std::vector<absl::StatusOr<std::array<HouseholdCandidate, 2>>> trained(eigenvectors > 0 ? 2 : 1);
  ParallelFor(trained.size(), 1,
              [&](std::size_t i) { trained[i] = trainer.Train(i * eigenvectors); });
  std::vector<HouseholdCandidate> candidates;
  for (const auto& both : trained) {
    KITH_RETURN_IF_ERROR(both.status());
    candidates.insert(candidates.end(), both->begin(), both->end());
  }
  return candidates;
}

const HouseholdCandidate& Best(std::span<const HouseholdCandidate> candidates) {
  return *std::ranges::min_element(candidates, {}, [](const HouseholdCandidate& candidate) {
    return candidate.held_out_loss *
           (candidate.model->message().eigenvectors() > 0 ? kSpectralHandicap : 1);
  });
}

}  // namespace kith
