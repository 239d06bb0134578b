// The likely housemate pairs, kept current. Once nothing is stale they depend on the facts and the
// model alone.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "infer/household/blocks.h"
#include "infer/household/model.h"
#include "state/state.h"

namespace kith {

class HouseholdLinks {
 public:
  struct Link {
    ProfileId other;
    double probability;
  };

  explicit HouseholdLinks(const State& state) : state_(state) {}

  void Notice(const StepChanges& changes);
  // The profiles whose links the last step made stale.
  const ProfileSet& noticed() const { return noticed_; }

  // Makes every link stale.
  void Adopt(std::shared_ptr<const HouseholdModel> model);

  // Scores those of `ids` that are stale, on all cores. Adds to `affected` everyone else whose
  // links thereby change. Needs a model.
  void Refresh(std::span<const ProfileId> ids, ProfileSet& affected);

  // Pairs that are not listed count as 0.
  std::span<const Link> operator[](ProfileId id) const { return links_[id]; }
  double Between(ProfileId a, ProfileId b) const;

  const Population& population() const { return population_; }
  const HouseholdModel* model() const { return model_.get(); }

 private:
  std::vector<Link> Score(ProfileId id) const;
  void Replace(ProfileId id, std::vector<Link> links, ProfileSet& affected);

  const State& state_;
  std::shared_ptr<const HouseholdModel> model_;
  Population population_;
  Blocks blocks_;
  std::vector<std::vector<Link>> links_;  // symmetric, and sorted by `other`
  std::vector<std::uint8_t> stale_;
  ProfileSet rekeyed_, noticed_;
};

}  // namespace kith
