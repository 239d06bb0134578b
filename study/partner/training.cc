#include "study/partner/training.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "infer/learning/choices.h"
#include "infer/learning/label_sketch.h"
#include "infer/partner/rankings.h"

namespace kith {
namespace {

constexpr std::size_t kFewestExamples = 20;   // of each kind that a fit needs
constexpr std::size_t kMostRows = 1'000'000;  // past this, a sample of the egos is enough
constexpr int kMostTrees = 400;
constexpr double kWorthwhileGain = 0.05;  // as a share of the loss

using Egos = std::vector<LabelledEgo>;

bool IsRankable(const State& state, const LabelledEgo& ego) {
  return state.graph().lists().degree(ego.id) > 0 && !state.graph().TooLarge(ego.id);
}

bool IsHeldOut(const LabelledEgo& ego) { return ego.couple % 4 == 0; }

template <class Condition>
Egos Those(std::span<const LabelledEgo> egos, Condition condition) {
  Egos some;
  std::ranges::copy_if(egos, std::back_inserter(some), condition);
  return some;
}

std::vector<ProfileId> Ids(const Egos& egos) {
  std::vector<ProfileId> ids;
  for (const LabelledEgo& ego : egos) ids.push_back(ego.id);
  return ids;
}

LabelSketch SketchOf(std::span<const LabelledEgo> egos) {
  LabelSketch sketch;
  for (const LabelledEgo& ego : egos) {
    if (!ego.single()) sketch.Add(ego.couple);
  }
  return sketch;
}

class Trainer {
 public:
  Trainer(State& state, Ranker ranker)
      : state_(state),
        ranker_(ranker),
        set_(ranker == Ranker::kLive ? FeatureSet::kLive : FeatureSet::kFull),
        features_(state) {}

  absl::StatusOr<TrainedModel> Train(std::span<const LabelledEgo> labelled) {
    const Egos coupled = WithPartnerAsFriend(labelled);
    const Egos tested = Those(coupled, IsHeldOut);
    if (coupled.size() < kFewestExamples || tested.empty() || tested.size() == coupled.size()) {
      return Failure(
          "only {} labelled profiles have their partner as a friend: give more with --couples, or "
          "as relationship_declared events",
          coupled.size());
    }
    if (set_ == FeatureSet::kFull) features_.Prepare(Ids(coupled));

    // A first fit leaves some out, to judge it by and to calibrate on.
    const Choices held_out = ChoicesOf(tested);
    KITH_RETURN_IF_ERROR(FitRanker(ChoicesOf(Those(coupled, std::not_fn(IsHeldOut))), &held_out));
    KITH_RETURN_IF_ERROR(FitProbability(labelled));
    KITH_ASSIGN_OR_RETURN(const auto first, PartnerModel::From(message_));
    std::vector<double> scores;
    for (std::size_t row = 0; row < held_out.starts.back(); ++row) {
      scores.push_back(first->Score(held_out.Row(row)));
    }
    const double loss = ToShares(held_out, scores) / static_cast<double>(held_out.size());

    KITH_RETURN_IF_ERROR(FitRanker(ChoicesOf(coupled), nullptr));
    message_.set_fitted_on(fmt::format("{} people with a partner and {} single people",
                                       coupled.size(),
                                       std::ranges::count_if(labelled, &LabelledEgo::single)));
    SketchOf(labelled).WriteTo(message_);
    KITH_ASSIGN_OR_RETURN(auto model, PartnerModel::From(message_));
    return TrainedModel{std::move(model), loss};
  }

 private:
  const FriendLists& lists() const { return state_.graph().lists(); }

  Egos WithPartnerAsFriend(std::span<const LabelledEgo> egos) const {
    std::size_t rows = 0;
    return Those(egos, [&](const LabelledEgo& ego) {
      return ego.partner != kNobody && IsRankable(state_, ego) &&
             lists().Find(ego.id, ego.partner) != kNoSlot &&
             (rows += lists().degree(ego.id)) <= kMostRows;
    });
  }

  Choices ChoicesOf(const Egos& egos) const {
    std::vector<std::vector<float>> rows(egos.size());
    ParallelFor(egos.size(), 16,
                [&](std::size_t i) { rows[i] = features_.Rows(set_, egos[i].id); });
    Choices choices{.width = FeatureNames(set_).size()};
    for (std::size_t i = 0; i < egos.size(); ++i) {
      choices.Add(std::exchange(rows[i], {}), lists().Find(egos[i].id, egos[i].partner));
    }
    return choices;
  }

  absl::Status FitRanker(const Choices& choices, const Choices* held_out) {
    const std::vector<std::string>& names = FeatureNames(set_);
    if (ranker_ != Ranker::kTrees) {
      *message_.mutable_softmax() = Named(names, FitSoftmax(choices));
      return absl::OkStatus();
    }
    KITH_ASSIGN_OR_RETURN(
        v1::Forest forest,
        FitForest(choices, held_out ? kMostTrees : message_.trees().roots_size(), held_out));
    forest.mutable_inputs()->Add(names.begin(), names.end());
    *message_.mutable_trees() = std::move(forest);
    return absl::OkStatus();
  }

  absl::StatusOr<Rankings> Rank(const Egos& egos) const {
    KITH_ASSIGN_OR_RETURN(auto model, PartnerModel::From(message_));
    Rankings rankings(state_, std::move(model));
    rankings.Refresh(Ids(egos), [](ProfileId, ProfileId) {});
    return rankings;
  }

  // How many have a partner can be learned only from labels that include single people.
  absl::Status FitProbability(std::span<const LabelledEgo> labelled) {
    const auto has_both = [](const Egos& egos) {
      const auto single = static_cast<std::size_t>(std::ranges::count_if(
          egos, [](const auto& ego) { return IsHeldOut(ego) && ego.single(); }));
      return std::min(single, std::ranges::count_if(egos, IsHeldOut) - single) >= kFewestExamples;
    };
    Egos egos = Those(labelled, [&](const LabelledEgo& ego) { return IsRankable(state_, ego); });
    if (const Egos declared = Those(egos, [](const LabelledEgo& ego) { return !ego.from_table; });
        has_both(declared)) {
      egos = declared;
    }
    if (!has_both(egos)) {
      *message_.mutable_has_partner() = PartnerModel::Default()->message().has_partner();
      *message_.mutable_calibration() = PartnerModel::Default()->message().calibration();
      return absl::OkStatus();
    }

    Choices examples{.width = LiveFeatures::kEgoNames.size(), .or_none = true};
    const auto add = [&](const auto& row, bool outcome) {
      examples.AddYesOrNo(std::vector<float>(row.begin(), row.end()), outcome);
    };
    // Until they are fitted, the one says even odds, and the other passes that through.
    *message_.mutable_has_partner() =
        Named(LiveFeatures::kEgoNames, std::vector<double>(LiveFeatures::kEgoNames.size()));
    *message_.mutable_calibration() = Named(kCalibrationNames, {0, 1, 0, 0, 0});
    KITH_ASSIGN_OR_RETURN(const Rankings ranked, Rank(egos));
    for (const LabelledEgo& ego : egos) {
      add(LiveFeatures(state_, ego.id).OfEgo(lists().Find(ego.id, ranked[ego.id].best.id)),
          !ego.single());
    }
    *message_.mutable_has_partner() = Named(LiveFeatures::kEgoNames, FitLogistic(examples));

    examples = {.width = kCalibrationNames.size(), .or_none = true};
    egos = Those(egos, IsHeldOut);
    KITH_ASSIGN_OR_RETURN(const Rankings rankings, Rank(egos));
    for (const LabelledEgo& ego : egos) {
      const Candidate& best = rankings[ego.id].best;
      if (best.chance > 0) add(rankings.CalibrationRow(ego.id, best), best.id == ego.partner);
    }
    if (examples.noes() > 0 && examples.noes() < examples.size()) {
      *message_.mutable_calibration() = Named(kCalibrationNames, FitLogistic(examples));
    }
    message_.set_calibrated(true);
    return absl::OkStatus();
  }

  State& state_;
  Ranker ranker_;
  FeatureSet set_;
  Features features_;
  v1::PartnerModel message_;
};

}  // namespace

absl::StatusOr<TrainedModel> TrainPartnerModel(State& state, std::span<const LabelledEgo> egos,
                                               Ranker ranker) {
  return Trainer(state, ranker).Train(egos);
}

std::size_t BestValue(std::span<const TrainedModel> models) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < models.size(); ++i) {
    if (models[i].held_out_loss < (1 - kWorthwhileGain) * models[best].held_out_loss) best = i;
  }
  return best;
}

bool WasFittedOn(const PartnerModel& model, std::span<const LabelledEgo> egos) {
  return SketchOf(egos).Overlaps(model.message());
}

}  // namespace kith
