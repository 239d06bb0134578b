#include "infer/household/scorer.h"

#include "infer/household/model.h"
#include "infer/learning/scoring.h"

namespace kith {
namespace {

// A weaker link would hardly move a mean, and there are very many.
constexpr double kWeakestLink = 0.05;

}  // namespace

HouseholdScorer::HouseholdScorer(const Scene& scene, const AttributeTypes& types, bool with_blanks)
    : HouseholdScorer(scene, types, with_blanks, scene.population.Shuffled()) {}

HouseholdScorer::HouseholdScorer(const Scene& scene, const AttributeTypes& types, bool with_blanks,
                                 const std::vector<ProfileId>& people)
    : roster_(scene, FindColumns(scene.population, people, types), with_blanks),
      weights_(LearnWeights(scene, roster_, people)) {}

void HouseholdScorer::Use(std::shared_ptr<const HouseholdModel> model) {
  model_ = std::move(model);
  sources_.clear();
  if (!model_) return;
  const std::vector<std::string> names = PairFeatureNames(roster_.columns());
  for (const std::string& input : model_->message().regression().inputs()) {
    sources_.push_back(std::ranges::find(names, input) - names.begin());
  }
}

std::size_t HouseholdScorer::missing_columns() const {
  if (!model_) return 0;
  return std::ranges::count_if(model_->message().columns(), [&](const auto& column) {
    return std::ranges::count(roster_.columns(), column.name(), &Column::name) == 0;
  });
}

double HouseholdScorer::ModelLogOdds(const Comparison& pair) const {
  thread_local std::vector<float> ours;
  thread_local std::vector<float> theirs;
  Features(pair, ours);
  ours.push_back(0);  // as for an unknown value
  theirs.clear();
  for (const std::size_t source : sources_) theirs.push_back(ours[source]);
  return model_->LogOdds(theirs);
}

double HouseholdScorer::Probability(const Comparison& pair) const {
  return model_ ? Logistic(ModelLogOdds(pair)) : weights_.Probability(pair);
}

std::vector<Link> HouseholdScorer::Links(const Scene& scene, ProfileId id,
                                         std::span<const ProfileId> others) const {
  std::vector<Link> links;
  roster_.CompareAll(scene, id, others, [&](const Comparison& pair) {
    const double probability = Probability(pair);
    if (probability >= kWeakestLink) links.push_back({pair.b, probability});
  });
  return links;
}

// Under a fitted model, a finding weighs what the log odds would lose if it were unknown.
std::vector<Evidence> HouseholdScorer::Explain(const Comparison& pair) const {
  const double whole = model_ ? ModelLogOdds(pair) : 0;
  std::vector<Evidence> evidence;
  const auto add = [&](const std::string& feature, double factor, const Comparison& without) {
    evidence.push_back({feature, model_ ? whole - ModelLogOdds(without) : std::log(factor)});
  };
  for (std::size_t c = 0; c < roster_.columns().size(); ++c) {
    if (pair.levels[c] == kUnknown) continue;
    Comparison without = pair;
    without.levels[c] = kUnknown;
    add(roster_.columns()[c].name(), weights_.Factor(pair, c, pair.overlap.closeness()), without);
  }
  if (pair.overlap.known()) {
    Comparison without = pair;
    without.overlap = {.more = pair.overlap.more};
    add("common_friends", weights_.Factor(pair.overlap), without);
  }
  return evidence;
}

}  // namespace kith
