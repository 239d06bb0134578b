#include "infer/household/features.h"

#include <cmath>

namespace kith {
namespace {

// So that the last digits of a solve never reach a verdict.
constexpr double kCosineSteps = 64;

float Ln(double x) { return std::log(static_cast<float>(std::clamp(x, 1e-30, 1e30))); }

}  // namespace

std::vector<std::string> PairFeatureNames(std::span<const Column> columns) {
  std::vector<std::string> names = {
      "one",         "log_odds",       "spectral_known", "spectral_cosine", "friends_weight",
      "tied",        "common_friends", "jaccard",        "containment",     "fewer_friends",
      "more_friends"};
  for (const Column& column : columns) {
    for (const char* part : {":known", ":weight", ":equal", ":rarity", ":closeness"}) {
      names.push_back(column.name() + part);
    }
    if (column.type() != AttributeType::kCategory) names.push_back(column.name() + ":gap");
  }
  return names;
}

void PairFeatures(const Comparison& pair, std::span<const Column> columns, const Weights& weights,
                  const EvenSimilarity& spectral, std::vector<float>& row) {
  row.clear();
  const auto add = [&](auto... numbers) { (row.push_back(static_cast<float>(numbers)), ...); };
  const Overlap& overlap = pair.overlap;
  const auto cosine = overlap.known() ? spectral.Cosine(pair.a, pair.b) : std::nullopt;
  add(1, Ln(weights.Odds(pair)));
  add(cosine.has_value(), std::round(cosine.value_or(0) * kCosineSteps) / kCosineSteps);
  add(Ln(weights.Factor(overlap)), overlap.tied, Ln(1 + overlap.common), overlap.Jaccard(),
      overlap.common / (overlap.fewer + 1.0), Ln(1 + overlap.fewer), Ln(1 + overlap.more));

  for (std::size_t c = 0; c < columns.size(); ++c) {
    const Level level = pair.levels[c];
    const bool known = level != kUnknown;
    add(known, Ln(weights.Factor(pair, c, overlap.closeness())), level == kEqual,
        level == kEqual ? -Ln(pair.x[c].share) : 0, known ? level : 0);
    if (columns[c].type() == AttributeType::kCategory) continue;
    add(known ? Ln(1 + columns[c].Gap(pair.x[c], pair.y[c])) : 0);
  }
}

}  // namespace kith
