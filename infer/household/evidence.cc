#include "infer/household/evidence.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"

namespace kith {
namespace {

constexpr std::size_t kMaxEvidence = 20;
constexpr double kWorthMentioning = 0.5;

std::string FeatureName(const Profile& profile, std::uint64_t source) {
  for (const Attribute& attribute : profile.attributes) {
    if (StableHash(attribute.name) == source) return attribute.name;
  }
  return source == HouseholdModel::kCreation ? "created_at" : "common_friends";
}

}  // namespace

double ProbabilityOfLivingWith(const HouseholdLinks& links, ProfileId id,
                               std::span<const ProfileId> household) {
  if (household.size() == 1) {
    double best = 0;
    for (const HouseholdLinks::Link& link : links[id]) best = std::max(best, link.probability);
    return 1 - best;
  }
  double sum = 0;
  for (const ProfileId other : household) sum += links.Between(id, other);
  return sum / static_cast<double>(household.size() - 1);
}

std::vector<Evidence> EvidenceFor(const State& state, const HouseholdLinks& links, ProfileId id,
                                  std::span<const ProfileId> housemates) {
  std::vector<Evidence> evidence;
  if (housemates.empty()) return evidence;
  const ProfileId likeliest = *std::ranges::max_element(
      housemates, {}, [&](ProfileId other) { return links.Between(id, other); });
  const std::vector<Traits>& traits = links.population().traits;
  links.model()->ForEachFinding(
      traits[id], traits[likeliest], OverlapLevel(state.graph().lists(), id, likeliest),
      [&](std::uint64_t source, double factor) {
        evidence.push_back({FeatureName(state.facts().profile(id), source), std::log(factor)});
      });
  std::ranges::stable_sort(evidence, std::greater(),
                           [](const Evidence& e) { return std::abs(e.weight); });
  evidence.resize(std::min(evidence.size(), kMaxEvidence));
  std::ranges::stable_sort(evidence, std::greater(), &Evidence::weight);
  return evidence;
}

std::string Summary(std::span<const Evidence> evidence) {
  if (evidence.empty()) return "nobody is alike enough";
  std::vector<std::string_view> features;
  for (const auto& [feature, weight] : evidence) {
    if (features.empty() || weight >= kWorthMentioning) features.push_back(feature);
  }
  return fmt::format("alike in {}", fmt::join(features, ", "));
}

}  // namespace kith
