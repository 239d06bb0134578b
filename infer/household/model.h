// The chance that two profiles share a household, by weight of evidence (Fellegi and Sunter).
//
// The log odds are a prior plus one weight per finding: the logarithm of how much likelier that
// finding is for housemates than for others. What either profile leaves unknown weighs nothing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "infer/household/traits.h"

namespace kith {

// Profiles were created within one of these of each other, or further apart.
inline constexpr std::array<Duration, 5> kCreationGaps = {
    std::chrono::minutes(10), std::chrono::hours(12), std::chrono::days(7), std::chrono::days(30),
    std::chrono::days(180)};
inline constexpr std::size_t kGapLevels = kCreationGaps.size() + 1;

// How two friend lists overlap: five grades of similarity, for strangers and then for friends.
inline constexpr std::size_t kOverlapLevels = 10;
inline constexpr std::size_t kFirstCloseLevel = 2;

// Nullopt if either time is unknown.
std::optional<std::size_t> GapLevel(const Traits& a, const Traits& b);
// Nullopt if either has no friends.
std::optional<std::size_t> OverlapLevel(const FriendLists& lists, ProfileId a, ProfileId b);
std::size_t OverlapLevel(bool tied, std::size_t common, std::size_t degree_a, std::size_t degree_b);

struct HouseholdModel {
  struct Attribute {
    // A housemate has the same value with this chance, and otherwise draws one as anybody would.
    double inherited = 0.5;
    // The same chance for two people who move in the same circles. Friends share a town anyway, so
    // for them that is no news.
    double among_friends = 0;
    double known = 0;  // how many profiles have a value
  };
  // Where findings come from, besides attributes.
  static constexpr std::uint64_t kCreation = 0, kFriends = 1;

  // The share of the other profiles that have this one's value.
  double Commonness(const Attribute& attribute, std::uint64_t value) const;

  // Calls visit(source, factor) for each finding, where the factor is e to its weight.
  template <class Visit>
  void ForEachFinding(const Traits& a, const Traits& b, std::optional<std::size_t> overlap,
                      Visit visit) const;

  double Probability(const Traits& a, const Traits& b, std::optional<std::size_t> overlap) const;
  // No overlap of their friends could give the pair higher odds than these.
  double BestOdds(const Traits& a, const Traits& b) const;

  double prior_odds = 0;
  absl::flat_hash_map<std::uint64_t, Attribute> attributes;
  absl::flat_hash_map<std::uint64_t, std::uint32_t>
      crowds;  // of each value that three or more have
  std::array<double, kGapLevels> gap_factors{};
  std::array<double, kOverlapLevels> overlap_factors{};
};

// Learns the model from the profiles alone, with no labels. The result does not depend on how
// profiles are numbered.
HouseholdModel LearnHouseholdModel(const Population& population, const FriendLists& lists);

inline bool InSameCircles(std::optional<std::size_t> overlap) {
  return overlap >= kFirstCloseLevel;
}

template <class Visit>
void HouseholdModel::ForEachFinding(const Traits& a, const Traits& b,
                                    std::optional<std::size_t> overlap, Visit visit) const {
  ForEachKnownToBoth(a, b, [&](Traits::Value x, Traits::Value y) {
    const auto found = attributes.find(x.attribute);
    if (found == attributes.end()) return;  // newer than the fit
    const Attribute& attribute = found->second;
    const double anyway = InSameCircles(overlap) ? attribute.among_friends : 0;
    const double inherited = std::max(attribute.inherited, anyway);
    if (x != y) return visit(x.attribute, (1 - inherited) / (1 - anyway));
    const double chance = Commonness(attribute, x.value);
    visit(x.attribute, (inherited + (1 - inherited) * chance) / (anyway + (1 - anyway) * chance));
  });
  if (const auto gap = GapLevel(a, b)) visit(kCreation, gap_factors[*gap]);
  if (overlap) visit(kFriends, overlap_factors[*overlap]);
}

}  // namespace kith
