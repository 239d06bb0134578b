// The likely housemate pairs, kept current. Once nothing is stale they depend on the facts and the
// fit alone.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/slice.h"
#include "infer/household/scorer.h"
#include "state/state.h"

namespace kith {

class HouseholdLinks {
 public:
  explicit HouseholdLinks(const State& state) : state_(state) {}

  void Notice(const StepChanges& changes);
  // The profiles whose links the last step made stale.
  const ProfileSet& noticed() const { return noticed_; }

  // A fit is about to read the scene.
  void BeginFit() { since_fit_.Clear(); }
  // Tells that fit's scorer of some of what has changed since. True once it knows all.
  bool CatchUp(HouseholdScorer& scorer, const Slice& slice);
  // Makes all links stale. The scorer before stays at hand until DropOldFit().
  void Adopt(std::shared_ptr<HouseholdScorer> scorer);
  void DropOldFit() { old_scorer_.reset(); }
  // The probabilities, by PairKey(), that the old fit gives the links of these profiles with each
  // other now. Nullopt if there is none.
  std::optional<absl::flat_hash_map<std::uint64_t, double>> UnderOldFit(
      std::span<const ProfileId> ids);

  // Scores those of `ids` that are stale, on all cores. Adds to `affected` everyone else whose
  // links thereby change. Needs a scorer.
  void Refresh(std::span<const ProfileId> ids, ProfileSet& affected);

  // Pairs that are not listed count as 0.
  std::span<const Link> operator[](ProfileId id) const { return links_[id]; }
  double Between(ProfileId a, ProfileId b) const;

  Scene scene() const { return {population_, state_.graph().lists()}; }
  const Population& population() const { return population_; }
  const HouseholdScorer* scorer() const { return scorer_.get(); }

 private:
  enum class Staleness : std::uint8_t {
    kFresh,
    kOldFit,  // its links with anyone fresh are right
    kOldFacts,
  };

  void Rekey(const ProfileSet& ids);
  std::vector<Link> Score(ProfileId id) const;
  void Replace(ProfileId id, std::vector<Link> links, ProfileSet& affected);

  const State& state_;
  Population population_;
  std::shared_ptr<HouseholdScorer> scorer_, old_scorer_;
  std::vector<std::vector<Link>> links_;  // symmetric, and sorted by `other`
  std::vector<Staleness> staleness_;
  ProfileSet changed_, since_fit_, noticed_;
};

}  // namespace kith
