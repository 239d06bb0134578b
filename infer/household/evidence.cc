#include "infer/household/evidence.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace kith {
namespace {

constexpr std::size_t kMaxEvidence = 20;
constexpr double kWorthMentioning = 0.5;

}  // namespace

double ProbabilityOfLivingWith(const HouseholdLinks& links, ProfileId id,
                               std::span<const ProfileId> household) {
  if (household.size() == 1) {
    double best = 0;
    for (const Link& link : links[id]) best = std::max(best, link.probability);
    return 1 - best;
  }
  double sum = 0;
  for (const ProfileId other : household) sum += links.Between(id, other);
  return sum / static_cast<double>(household.size() - 1);
}

std::vector<Evidence> EvidenceFor(const HouseholdLinks& links, ProfileId id,
                                  std::span<const ProfileId> housemates) {
  if (housemates.empty()) return {};
  const ProfileId likeliest = *std::ranges::max_element(
      housemates, {}, [&](ProfileId other) { return links.Between(id, other); });
  const HouseholdScorer& scorer = *links.scorer();
  std::vector<Evidence> evidence =
      scorer.Explain(scorer.roster().Compare(links.scene(), id, likeliest));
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
