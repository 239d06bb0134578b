#include "infer/partner/training.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "infer/learning/label_sketch.h"
#include "infer/learning/scoring.h"
#include "infer/partner/calibrator.h"

namespace kith {
namespace {

constexpr std::size_t kFewestToTrain = 20;  // people whose partner is a friend
constexpr int kMostTrees = 400;
// How hard each stage is drawn to the one before: the default model, and then the first stage. With
// few labels a fit then stays near something that works.
constexpr double kPull = 3;
// A smaller fall in the summed log loss is not worth a wave of changes.
constexpr double kWorthwhileGain = 2;

using Folds = std::vector<v1::PartnerPredictor>;

std::vector<double> WeightsOf(const v1::Linear& linear, std::size_t width) {
  std::vector<double> weights(linear.weights().begin(), linear.weights().end());
  weights.resize(width);
  return weights;
}

class Trainer {
 public:
  explicit Trainer(const PartnerSample& sample) : sample_(sample), examples_(sample) {}

  absl::StatusOr<TrainedModel> Train(const TrainingOptions& options) {
    const std::span<const Example> couples = examples_.couples();
    const auto in_another_fold = [&](const Example& other) {
      return other.fold != couples[0].fold;
    };
    if (couples.size() < kFewestToTrain || std::ranges::none_of(couples, in_another_fold)) {
      return Failure(
          "only {} labelled profiles have their partner as a friend: give more with --couples, or "
          "as relationship_declared events",
          couples.size());
    }
    KITH_RETURN_IF_ERROR(ChooseRanker(options.ranker));
    v1::PartnerModel message;
    KITH_ASSIGN_OR_RETURN(*message.mutable_predictor(), FitRanker(ranker_, kFolds));
    if (options.calibrates) Calibrate(options.partnered_share, message);
    Describe(message);
    KITH_ASSIGN_OR_RETURN(auto model, PartnerModel::From(std::move(message)));
    return TrainedModel{std::move(model), ranker_,
                        ranking_loss_ / static_cast<double>(couples.size())};
  }

  // For after Train(). Each fold's predictor, with a calibration that has not seen it either.
  const Folds& CalibrateFolds() {
    ParallelFor(kFolds, 1, [&](std::size_t fold) {
      *folds_[fold].mutable_calibration() = calibrator_->Fit(fold);
    });
    return folds_;
  }

  // For after Train().
  double HeldOutLoss(const Folds& folds) {
    return RankingLoss(folds) + calibrator_->Loss(folds, examples_.Try(folds, false));
  }

 private:
  absl::Status ChooseRanker(std::optional<Ranker> only) {
    for (const Ranker ranker : kRankers) {
      if (only ? ranker != only : ranker == Ranker::kTrees) continue;
      Folds folds;
      for (std::size_t fold = 0; fold < kFolds; ++fold) {
        KITH_ASSIGN_OR_RETURN(folds.emplace_back(), FitRanker(ranker, fold));
      }
      if (const double loss = RankingLoss(folds); loss < ranking_loss_) {
        std::tie(ranker_, folds_, ranking_loss_) = std::tuple(ranker, std::move(folds), loss);
      }
    }
    return absl::OkStatus();
  }

  // kFolds leaves none out.
  absl::StatusOr<v1::PartnerPredictor> FitRanker(Ranker ranker, std::size_t left_out) const {
    Choices friends{.width = TieFeatures::kFirstWidth};
    for (const Example& example : examples_.couples()) {
      if (example.fold != left_out) AddFriends(example, friends);
    }
    v1::PartnerPredictor predictor;
    const v1::Linear& start = PartnerModel::Default()->message().predictor().first_stage();
    *predictor.mutable_first_stage() = Named(
        TieFeatures::kFirstNames, FitSoftmax(friends, WeightsOf(start, friends.width), kPull));
    if (ranker == Ranker::kLive) return predictor;

    Choices seen{.width = TieFeatures::kNames.size()};
    Choices unseen = seen;
    for (const Example& example : examples_.couples()) {
      AddShortList(example, predictor, example.fold == left_out ? unseen : seen);
    }
    if (seen.size() == 0) return predictor;
    if (ranker == Ranker::kSoftmax) {
      *predictor.mutable_softmax() =
          Named(TieFeatures::kNames,
                FitSoftmax(seen, WeightsOf(predictor.first_stage(), seen.width), kPull));
      return predictor;
    }
    const bool stops_early = unseen.size() > 0;
    KITH_ASSIGN_OR_RETURN(
        *predictor.mutable_trees(),
        FitForest(seen, stops_early ? kMostTrees : UsualTrees(), stops_early ? &unseen : nullptr));
    for (const std::string_view name : TieFeatures::kNames) {
      predictor.mutable_trees()->add_inputs(std::string(name));
    }
    return predictor;
  }

  int UsualTrees() const {
    std::size_t trees = kFolds;
    for (const v1::PartnerPredictor& fold : folds_) trees += fold.trees().roots_size();
    return static_cast<int>(trees / kFolds);
  }

  // In an order of their own, so that no sum depends on that of the slots.
  void AddFriends(const Example& example, Choices& choices) const {
    const Ego ego = examples_.EgoOf(example.id);
    const TieFeatures features(ego);
    std::vector<Slot> order(ego.friends.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](Slot slot) { return sample_.people[ego.friends[slot].id].hash; });
    Add(order, example.partner, [&](Slot slot) { return features.First(slot); }, choices);
  }

  void AddShortList(const Example& example, const v1::PartnerPredictor& first_stage,
                    Choices& choices) const {
    const Ego ego = examples_.EgoOf(example.id);
    const TieFeatures features(ego);
    std::vector<float> scores;
    ScoreFriends(first_stage, ego, features, scores);
    std::array<Slot, kShortList> room;
    Add(
        ego.Top(scores, room), example.partner, [&](Slot slot) { return features.All(slot); },
        choices);
  }

  template <class RowOf>
  static void Add(std::span<const Slot> options, Slot partner, RowOf row_of, Choices& choices) {
    const auto chosen = std::ranges::find(options, partner);
    if (chosen == options.end()) return;
    std::vector<float> rows;
    for (const Slot slot : options) std::ranges::copy(row_of(slot), std::back_inserter(rows));
    choices.Add(rows, chosen - options.begin());
  }

  double RankingLoss(const Folds& folds) const {
    double loss = 0;
    std::vector<float> scores;
    for (const Example& example : examples_.couples()) {
      const Ego ego = examples_.EgoOf(example.id);
      ScoreFriends(folds[example.fold], ego, TieFeatures(ego), scores);
      loss += Softmax(scores).LogTotal() - scores[example.partner];
    }
    return loss;
  }

  void Calibrate(double assumed_share, v1::PartnerModel& message) {
    trials_ = examples_.Try(folds_, true);
    calibrator_.emplace(examples_, trials_, assumed_share, sample_.declared_to_engine);
    *message.mutable_predictor()->mutable_calibration() = calibrator_->Fit(kFolds);
    if (!calibrator_->measures_share()) message.set_assumed_share(assumed_share);
  }

  void Describe(v1::PartnerModel& message) const {
    message.set_fitted_on(fmt::format("{} people with a partner and {} single people",
                                      examples_.Population(Label::kYes),
                                      examples_.Population(Label::kNo)));
    LabelSketch sketch;
    for (const Example& example : examples_.couples())
      sketch.Add(sample_.people[example.id].couple);
    sketch.WriteTo(message);
  }

  const PartnerSample& sample_;
  Examples examples_;
  Ranker ranker_{};
  Folds folds_;
  double ranking_loss_ = HUGE_VAL;
  std::vector<Trial> trials_;
  std::optional<Calibrator> calibrator_;
};

}  // namespace

absl::StatusOr<TrainedModel> TrainPartnerModel(const PartnerSample& sample,
                                               const TrainingOptions& options) {
  return Trainer(sample).Train(options);
}

std::shared_ptr<const PartnerModel> LearnPartnerModel(const PartnerSample& sample,
                                                      const PartnerModel* incumbent,
                                                      double partnered_share) {
  Trainer trainer(sample);
  const absl::StatusOr<TrainedModel> trained = trainer.Train({.partnered_share = partnered_share});
  if (!trained.ok()) return nullptr;
  const Folds& folds = trainer.CalibrateFolds();
  if (incumbent && incumbent->message().folds_size() == kFolds &&
      !AssumesOtherShare(*incumbent, partnered_share)) {
    const Folds old(incumbent->message().folds().begin(), incumbent->message().folds().end());
    if (trainer.HeldOutLoss(folds) > trainer.HeldOutLoss(old) - kWorthwhileGain) return nullptr;
  }
  v1::PartnerModel message = trained->model->message();
  message.mutable_folds()->Add(folds.begin(), folds.end());
  message.set_revision(incumbent ? incumbent->message().revision() + 1 : 1);
  return PartnerModel::From(std::move(message)).value_or(nullptr);
}

bool AssumesOtherShare(const PartnerModel& model, double partnered_share) {
  return model.message().has_assumed_share() && model.message().assumed_share() != partnered_share;
}

}  // namespace kith
