#include "study/household/balanced.h"

#include <numeric>

#include "infer/learning/choices.h"
#include "study/dice.h"
#include "study/household/agreement.h"

namespace kith {
namespace {

constexpr std::size_t kMostPairs = 10'000;

using Finding = std::optional<double>;

// Calls visit(column's name or "", feature's name, finding) in the same order for every pair.
template <class Visit>
void ForEachFeature(const HouseholdScorer& scorer, const Comparison& pair, Visit visit) {
  const Overlap& overlap = pair.overlap;
  visit("", "tied", Finding(overlap.tied));
  visit("", "common friends", Finding(overlap.common));
  visit("", "Jaccard", Finding(overlap.Jaccard()));
  visit("", "degree difference", Finding(-static_cast<double>(overlap.more - overlap.fewer)));
  visit("", "spectral cosine", Finding(scorer.spectral().Cosine(pair.a, pair.b).value_or(0)));

  const std::span<const Column> columns = scorer.roster().columns();
  const std::size_t joined =
      std::ranges::find(columns, kCreatedAt, &Column::name) - columns.begin();
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const Column& column = columns[c];
    const bool known = pair.levels[c] != kUnknown;
    visit(column.name(), ": same", Finding(pair.levels[c] == kEqual));
    if (column.type() == AttributeType::kCategory) continue;
    visit(column.name(), ": difference",
          known ? Finding(-column.Gap(pair.x[c], pair.y[c])) : Finding());
    if (column.type() != AttributeType::kDate || joined == columns.size() || joined == c) continue;
    const auto age = [&](std::span<const Cell> cells) {
      return Column::Amount(cells[joined]) - Column::Amount(cells[c]);
    };
    visit(column.name(), ": difference in age at joining",
          known && pair.levels[joined] != kUnknown ? Finding(-std::abs(age(pair.x) - age(pair.y)))
                                                   : Finding());
  }
}

// Housemates first, and then as many others.
std::vector<Comparison> DrawPairs(const Scene& scene, const Roster& roster,
                                  const HouseholdLabels& labels,
                                  std::span<const std::vector<ProfileId>> households) {
  std::vector<Comparison> pairs;
  std::vector<ProfileId> everyone;
  for (const std::vector<ProfileId>& members : households) {
    everyone.insert(everyone.end(), members.begin(), members.end());
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < i && pairs.size() < kMostPairs; ++j)
        pairs.push_back(roster.Compare(scene, members[i], members[j]));
    }
  }
  if (households.size() < 2) return {};
  Dice dice(1);
  for (const std::size_t wanted = 2 * pairs.size(); pairs.size() < wanted;) {
    const ProfileId a = dice.Pick(everyone);
    const ProfileId b = dice.Pick(everyone);
    if (labels[a] != labels[b]) pairs.push_back(roster.Compare(scene, a, b));
  }
  return pairs;
}

// Each finding in standard deviations from its training mean, and then whether it is missing.
class Standardiser {
 public:
  Standardiser(const HouseholdScorer& scorer, std::span<const Comparison> training)
      : scorer_(scorer) {
    ForEachFeature(scorer, training.front(),
                   [&](const std::string& column, const char* name, Finding) {
                     features_.push_back({column + name});
                   });
    for (const Comparison& pair : training) {
      ForEachFeature(scorer, pair,
                     [next = features_.begin()](const auto&, const auto&, Finding finding) mutable {
                       if (finding) next->Add(*finding);
                       ++next;
                     });
    }
    for (Feature& feature : features_)
      feature.deviation = std::sqrt(feature.squares / static_cast<double>(training.size()));
  }

  std::vector<float> Row(const Comparison& pair) const {
    std::vector<float> row = {1};
    ForEachFeature(scorer_, pair, [&](const auto&, const auto&, Finding finding) {
      const Feature& feature = features_[row.size() / 2];
      const bool tells = finding && feature.deviation > 0;
      row.push_back(tells ? static_cast<float>((*finding - feature.mean) / feature.deviation) : 0);
      row.push_back(finding ? 0 : 1);
    });
    return row;
  }
  std::size_t size() const { return features_.size(); }
  const std::string& name(std::size_t feature) const { return features_[feature].name; }

 private:
  struct Feature {
    void Add(double x) {  // Welford's update
      const double step = x - mean;
      mean += step / ++count;
      squares += step * (x - mean);
    }

    std::string name;
    double count = 0, mean = 0, squares = 0, deviation = 0;
  };

  const HouseholdScorer& scorer_;
  std::vector<Feature> features_;
};

}  // namespace

std::optional<BalancedResult> TryBalanced(const Scene& scene, const HouseholdScorer& scorer,
                                          const HouseholdLabels& labels,
                                          std::span<const ProfileId> labelled) {
  // A large household is likelier to come early, so deal them out in turn.
  std::array<std::vector<std::vector<ProfileId>>, 2> halves;
  absl::flat_hash_map<std::uint64_t, std::size_t> places;
  for (const ProfileId id : labelled) {
    const std::size_t place = places.try_emplace(labels[id], places.size()).first->second;
    auto& half = halves[place % 2];
    half.resize(std::max(half.size(), place / 2 + 1));
    half[place / 2].push_back(id);
  }
  const std::vector<Comparison> training = DrawPairs(scene, scorer.roster(), labels, halves[0]);
  const std::vector<Comparison> test = DrawPairs(scene, scorer.roster(), labels, halves[1]);
  if (training.empty() || test.empty()) return std::nullopt;

  const Standardiser standard(scorer, training);
  Choices examples{.width = 1 + 2 * standard.size(), .or_none = true};
  for (const Comparison& pair : training)
    examples.AddYesOrNo(standard.Row(pair), labels[pair.a] == labels[pair.b]);
  const std::vector<double> weights = FitLogistic(examples);

  std::vector<std::vector<float>> rows;
  for (const Comparison& pair : test) rows.push_back(standard.Row(pair));
  BalancedResult result{.pairs = test.size() / 2, .features = {}};
  const auto auc = [&](auto score) {
    std::vector<double> scores(rows.size());
    std::ranges::transform(rows, scores.begin(), score);
    const std::span<const double> others = std::span(scores).last(result.pairs);
    return Auc(std::span(scores).first(result.pairs), {others.begin(), others.end()});
  };
  for (std::size_t i = 0; i < standard.size(); ++i) {
    result.features.push_back({standard.name(i),
                               auc([&](const auto& row) { return row[1 + 2 * i]; }),
                               weights[1 + 2 * i]});
  }
  result.auc = auc([&](const auto& row) {
    return std::inner_product(row.begin(), row.end(), weights.begin(), 0.0);
  });
  return result;
}

}  // namespace kith
