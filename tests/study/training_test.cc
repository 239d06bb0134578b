#include "study/partner/training.h"

#include <gmock/gmock.h>

#include "infer/learning/choices.h"
#include "stream/files/replay.h"
#include "study/partner/outcomes.h"
#include "study/town_truth.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

TEST(Regression, GivesThePublishedValuesOnHome) {
  const State home = StateOf(kHome);
  const std::array join_days = {10, 10, 12, 40, 41, 11, 90, 70};
  const std::array households = {0, 0, 0, 1, 1, 2, 3, 3};
  Choices pairs{.width = 4, .or_none = true};
  for (int a = 0; a < 8; ++a) {
    for (int b = a + 1; b < 8; ++b) {
      const auto common = home.graph().lists().Common(home.names().Find(std::to_string(a)),
                                                      home.names().Find(std::to_string(b)));
      pairs.AddYesOrNo(
          std::array<float, 4>{1, static_cast<float>(common.size()),
                               static_cast<float>(-std::abs(join_days[a] - join_days[b])), 7},
          households[a] == households[b]);
    }
  }
  const std::vector<double> weights = FitLogistic(pairs);
  const double log_odds = weights[0] + weights[1] * pairs.rows[1] + weights[2] * pairs.rows[2];
  EXPECT_NEAR(1 / (1 + std::exp(-log_odds)), 0.636787, 1e-5);
  EXPECT_NEAR(weights[3], 0, 1e-9);
}

TEST(Outcomes, EqualScoresShareTheCredit) {
  const State bk = StateOf(kBk);
  const Labels labels = Labels::Of(
      Script()({"{'relationship_declared':{'id':'u','status':'married','partner':'b'}}"}));
  const std::vector<LabelledEgo> egos = labels.Egos(bk);
  EXPECT_DOUBLE_EQ(PrecisionAtOne(TryMeasure(bk, egos, Measure::kEmbeddedness)).mean, 1.0 / 3);
  EXPECT_DOUBLE_EQ(PrecisionAtOne(TryMeasure(bk, egos, Measure::kDispersion)).mean, 0);
  EXPECT_DOUBLE_EQ(PrecisionAtOne(TryMeasure(bk, egos, std::nullopt)).mean, 1.0 / 11);
}

TEST(Outcomes, OneHitProvesLittle) {
  const State bk = StateOf(kBk);
  const Labels labels = Labels::Of(
      Script()({"{'relationship_declared':{'id':'u','status':'married','partner':'h'}}"}));
  const std::vector<LabelledEgo> egos = labels.Egos(bk);
  const Precision precision = PrecisionAtOne(TryMeasure(bk, egos, Measure::kDispersion));
  EXPECT_EQ(precision.mean, 1);
  EXPECT_NEAR(precision.low, 0.2065, 1e-4);
}

TEST(Labels, UndeclaredIsUnknownAndNotSingle) {
  const Labels labels =
      Labels::Of(Script()({"{'relationship_declared':{'id':'a','status':'married','partner':'b'}}",
                           "{'relationship_declared':{'id':'c','status':'single'}}",
                           "{'relationship_declared':{'id':'d','status':'single'}}",
                           "{'relationship_declared':{'id':'d','status':'unknown'}}",
                           "{'relationship_declared':{'id':'e','status':'engaged'}}"}));
  const State bk = StateOf(kBk);
  std::map<std::string, bool> single;
  for (const LabelledEgo& ego : labels.Egos(bk)) single[bk.names()[ego.id]] = ego.single();
  EXPECT_EQ(single, (std::map<std::string, bool>{{"a", false}, {"c", true}}));
}

struct Sample {
  explicit Sample(std::uint64_t seed) {
    labels = Labels::Of(Declarations(
        SimulateTown({.people = 700, .days = 100, .seed = seed}, [&](const Event& event) {
          state.Apply(event);
          events.Add(event);
        })));
    Step(state);
    egos = labels.Egos(state);
  }

  State state{{}, Time()};
  EventLog events;
  Labels labels;
  std::vector<LabelledEgo> egos;
};

TEST(Training, EachRankerBeatsTheBestMeasureOnAnotherTown) {
  Sample seen(1);
  Sample unseen(2);
  const double parametric =
      PrecisionAtOne(TryMeasure(unseen.state, unseen.egos, Measure::kParametric)).mean;
  for (const Ranker ranker : kRankers) {
    const auto model = PartnerModel::Parse(
                           TrainPartnerModel(seen.state, seen.egos, ranker).value().model->ToText())
                           .value();
    const Outcomes outcomes = TryModel(unseen.state, unseen.egos, model);
    EXPECT_GT(PrecisionAtOne(outcomes).mean, parametric);
    EXPECT_TRUE(model->message().calibrated());
    EXPECT_LT(CalibrationError(Calibration(outcomes)), 0.1);
    EXPECT_TRUE(WasFittedOn(*model, seen.egos));
    EXPECT_FALSE(WasFittedOn(*model, unseen.egos));
  }
}

// Both kinds of model, since they differ in what an event moves, and in what a shard must track.
TEST(Training, ShardsStepByStepAgreeWithOneBatch) {
  Sample town(3);
  const auto verdicts = [](const Engine& engine,
                           std::map<std::string, std::pair<std::string, double>>& all) {
    const Names& names = engine.state().names();
    for (const ProfileId id : names.Sorted()) {
      const auto& verdict = (*engine.partners())[id];
      if (verdict) {
        all[names[id]] = {verdict->named() == kNobody ? "" : names[verdict->named()],
                          verdict->probability};
      }
    }
  };
  for (const auto& model :
       {PartnerModel::Default(),
        TrainPartnerModel(town.state, town.egos, Ranker::kSoftmax).value().model}) {
    EngineOptions options{.households = false, .spectrum = false, .models = {model}, .margin = 0};
    std::map<std::string, std::pair<std::string, double>> whole;
    std::map<std::string, std::pair<std::string, double>> sharded;
    for (const std::uint32_t index : {3, 0, 1, 2}) {
      const bool alone = index == 3;
      options.shard = alone ? Shard() : Shard{index, 3};
      const Duration every = model == PartnerModel::Default() ? 1h : 24h * 7;
      Replay replay(options, {.every = alone ? Duration() : every}, kTownStart);
      ApplyAll(replay, town.events);
      replay.Finish();
      verdicts(replay.engine(), alone ? whole : sharded);
    }
    EXPECT_EQ(sharded, whole);
    EXPECT_GT(
        std::ranges::count_if(whole, [](const auto& entry) { return !entry.second.first.empty(); }),
        100);
  }
}

}  // namespace
}  // namespace kith
