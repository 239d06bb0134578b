#include "infer/partner/training.h"

#include <gmock/gmock.h>

#include "infer/learning/choices.h"
#include "infer/learning/scoring.h"
#include "stream/files/replay.h"
#include "study/dice.h"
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

// Yeses lie around 1 and noes around -1, so the true log odds are twice the input, plus the
// prior's.
TEST(Regression, NeedsNoLabelledNoesAndNoEvenLabelling) {
  for (const double noes_told : {0.0, 0.05, 0.5}) {
    Dice dice(1);
    PartlyLabelled examples{.width = 2,
                            .unknown_share = 0.3 * 0.8 / (0.3 * 0.8 + 0.7 * (1 - noes_told))};
    for (int i = 0; i < 40'000; ++i) {
      const bool yes = dice.Chance(0.3);
      const auto input = static_cast<float>(std::log(dice.LogNormal(1)) + (yes ? 1 : -1));
      const bool told = dice.Chance(yes ? 0.2 : noes_told);
      examples.Add(std::array{1.0F, input},
                   !told ? Label::kUnknown : (yes ? Label::kYes : Label::kNo));
    }
    const std::vector<double> weights = FitLogistic(examples, 0.3, 1);
    EXPECT_NEAR(weights[0], LogOdds(0.3), 0.15) << noes_told;
    EXPECT_NEAR(weights[1], 2, 0.2) << noes_told;
  }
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
  explicit Sample(std::uint64_t seed, std::uint32_t people = 700) {
    labels = Labels::Of(Declarations(SimulateTown(
        {.people = people, .days = 100, .seed = seed, .declaring = 0}, [&](const Event& event) {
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
    const auto model =
        PartnerModel::Parse(
            TrainPartnerModel(SampleOf(seen.state, seen.egos), {ranker}).value().model->ToText())
            .value();
    const Outcomes outcomes = TryModel(unseen.state, unseen.egos, model);
    EXPECT_GT(PrecisionAtOne(outcomes).mean, parametric);
    EXPECT_TRUE(model->calibrated());
    EXPECT_LT(CalibrationError(ScorecardOf(outcomes)).value(), 0.1);
    EXPECT_TRUE(WasFittedOn(*model, seen.egos));
    EXPECT_FALSE(WasFittedOn(*model, unseen.egos));
  }
}

// A town in which each adult has declared by chance, and Kith has seen that.
struct DeclaringTown : Sample {
  DeclaringTown(double coupled_rate, double single_rate) : Sample(4, 3000) {
    Dice dice(5);
    for (const LabelledEgo& ego : egos) {
      if (!dice.Chance(ego.single() ? single_rate : coupled_rate)) {
        silent.push_back(ego);
        continue;
      }
      state.Apply({.kind = Event::Kind::kRelationshipDeclared,
                   .status = ego.spell->status,
                   .stamp = {Time(), 1},
                   .id = state.names()[ego.id],
                   .other = ego.spell->partner});
    }
    Step(state);
  }

  std::shared_ptr<const PartnerModel> Learn(const PartnerModel* incumbent,
                                            double share = 0.5) const {
    return LearnPartnerModel(PartnerSample::Of(state), incumbent, share);
  }

  std::vector<LabelledEgo> silent;
};

TEST(Learning, IsCalibratedForTheUndeclaredHoweverShySinglePeopleAre) {
  for (const auto& [coupled_rate, single_rate] : {std::pair(0.2, 0.2), {0.5, 0.1}}) {
    DeclaringTown town(coupled_rate, single_rate);
    const auto model = town.Learn(nullptr);
    const double single =
        static_cast<double>(std::ranges::count_if(town.silent, &LabelledEgo::single)) /
        static_cast<double>(town.silent.size());
    EXPECT_NEAR(model->message().predictor().calibration().partnered_share(), 1 - single, 0.07);
    const v1::Scorecard scorecard = ScorecardOf(TryModel(town.state, town.silent, model));
    EXPECT_LT(CalibrationError(scorecard).value(), 0.07);
    // With shy single people there are fewer to learn from, and the top band is too sure.
    EXPECT_GT(VerdictPrecision(scorecard).value(), coupled_rate == single_rate ? 0.9 : 0.8);
  }
}

TEST(Learning, KeepsTheLastModelUnlessTheNewOneIsBetter) {
  const DeclaringTown few(0.03, 0);
  const DeclaringTown many(0.5, 0);
  const auto first = few.Learn(nullptr);
  EXPECT_EQ(first->message().assumed_share(), 0.5);
  EXPECT_EQ(few.Learn(first.get()), nullptr);
  const auto second = many.Learn(first.get());
  ASSERT_NE(second, nullptr);
  EXPECT_EQ(second->message().revision(), 2);
  EXPECT_EQ(few.Learn(second.get()), nullptr);
  EXPECT_EQ(many.Learn(second.get(), 0.3)->message().assumed_share(), 0.3);
}

TEST(Learning, DoesNotDependOnTheOrderOfEvents) {
  EventLog log;
  SimulateTown({.people = 700, .days = 30, .declaring = 0.4},
               [&](const Event& event) { log.Add(event); });
  State forwards({}, Time());
  State backwards({}, Time());
  ApplyAll(forwards, log);
  for (auto event = log.end(); event != log.begin();) backwards.Apply(*--event);
  Step(forwards);
  Step(backwards);
  EXPECT_EQ(LearnPartnerModel(PartnerSample::Of(forwards), nullptr, 0.5)->name(),
            LearnPartnerModel(PartnerSample::Of(backwards), nullptr, 0.5)->name());
}

TEST(Training, ShardsStepByStepAgreeWithOneBatch) {
  Sample town(3);
  const auto verdicts = [](const Engine& engine,
                           std::map<std::string, std::pair<std::string, double>>& all) {
    const Names& names = engine.state().names();
    for (const ProfileId id : names.Sorted()) {
      const auto& verdict = (*engine.partners())[id];
      if (verdict) {
        all[names[id]] = {verdict->named() == kNobody ? "" : names[verdict->named()],
                          verdict->probability.value_or(-1)};
      }
    }
  };
  for (const auto& model :
       {PartnerModel::Default(),
        TrainPartnerModel(SampleOf(town.state, town.egos), {Ranker::kSoftmax}).value().model}) {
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
