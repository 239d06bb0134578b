// The likely housemate pairs, kept current. Once nothing is stale they depend on the facts and the
// fit alone.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "infer/household/scorer.h"
#include "state/state.h"

namespace kith {

class HouseholdLinks {
 public:
  explicit HouseholdLinks(const State& state) : state_(state) {}

  void Notice(const StepChanges& changes);
  // The profiles whose links the last step, or the last fit, made stale.
  const ProfileSet& noticed() const { return noticed_; }

  Population TakeSnapshot();
  // `scorer` must come from the last snapshot.
  void Adopt(std::unique_ptr<HouseholdScorer> scorer);

  // Scores those of `ids` that are stale, on all cores. Adds to `affected` everyone else whose
  // links thereby change. Needs a scorer.
  void Refresh(std::span<const ProfileId> ids, ProfileSet& affected);

  // Pairs that are not listed count as 0.
  std::span<const Link> operator[](ProfileId id) const { return links_[id]; }
  double Between(ProfileId a, ProfileId b) const;

  Scene scene() const { return {population_, state_.graph().lists()}; }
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
  std::unique_ptr<HouseholdScorer> scorer_;
  std::vector<std::vector<Link>> links_;  // symmetric, and sorted by `other`
  std::vector<Staleness> staleness_;
  ProfileSet changed_, since_snapshot_, noticed_;
};

}  // namespace kith
