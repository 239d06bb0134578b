#include "study/pattern/feature_sets.h"

#include <set>

#include <absl/strings/str_split.h>

#include "base/text.h"
#include "infer/pattern/features.h"

namespace kith {
namespace {

struct NamedSet {
  std::string_view name;
  EgoFeature first, last;
};

// The published ones.
constexpr std::array<NamedSet, 5> kSets = {
    {{"all", kDegreeCentrality, kEgoWeight},
     {"centrality", kDegreeCentrality, kEigenvector},
     {"efficiency", kGlobalEfficiency, kNodalEfficiency},
     {"transitivity", kGlobalTransitivity, kLocalTransitivity},
     {"ego", kEgoDensity, kEgoWeight}}};

bool Means(const std::string& word, std::size_t feature) {
  if (word == "shape") {  // what one hop says of a circle, apart from its size
    return feature == kLocalEfficiency || feature == kLocalTransitivity || feature == kEgoDensity;
  }
  const auto set = std::ranges::find(kSets, word, &NamedSet::name);
  if (set != kSets.end()) return set->first <= feature && feature <= set->last;
  return word == kEgoFeatureNames[feature] || word == std::to_string(feature + 1);
}

}  // namespace

absl::StatusOr<std::vector<std::size_t>> ParseFeatureSet(const std::string& list, bool live) {
  if (Keyword(list) == "fsfs") return std::vector<std::size_t>();
  std::set<std::size_t> features;
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(list, ','))) {
    bool known = false;
    bool usable = false;
    for (std::size_t feature = 0; feature < kEgoFeatureNames.size(); ++feature) {
      if (!Means(Keyword(word), feature)) continue;
      known = true;
      if (live && !IsOneHop(static_cast<EgoFeature>(feature))) continue;
      usable = true;
      features.insert(feature);
    }
    if (!known) return WrongCall("--features: there is no feature or set `{}`", word);
    if (!usable) return WrongCall("--features: `{}` needs two hops, so --live cannot use it", word);
  }
  return std::vector(features.begin(), features.end());
}

std::vector<std::string> UsualFeatureSets(bool live) {
  if (live) return {"shape", "fsfs", "ego", "all"};
  return {"centrality,transitivity", "fsfs", "ego", "all"};
}

}  // namespace kith
