// Each ego's ranking of its friends under a model, kept current.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "infer/partner/model.h"
#include "infer/partner/ranking.h"

namespace kith {

namespace version1 {
class Ranker;
}

struct RankedFriend {
  ProfileId id;
  double share;
};

class Rankings final : public People {
 public:
  using Visit = absl::FunctionRef<void(ProfileId)>;
  using Moved = absl::FunctionRef<void(ProfileId ego, ProfileId candidate)>;

  // It may make `state` track more egos than the shard owns.
  Rankings(State& state, std::shared_ptr<const PartnerModel> model);
  ~Rankings();

  // Makes every ranking stale.
  void Adopt(std::shared_ptr<const PartnerModel> model);
  // Calls one or both with each ego whose ranking the step may have moved, by what moved it.
  void Notice(const StepChanges& changes, Visit by_events, Visit by_declarations);
  // Brings up to date these egos' rankings, and those of the candidates that they ask, on all
  // cores. Calls `moved` where what a candidate would tell an ego of this shard's has changed.
  void Refresh(std::span<const ProfileId> egos, Moved moved);
  // Stops tracking another shard's ego if nobody here asks it any more.
  void Release(ProfileId id);

  // For an ego that somebody else may stop tracking.
  void Forget(ProfileId id) { fresh_[id] = 0; }

  // Makes the ego ask the friend that its published verdict names. kNobody ends that.
  void Follow(ProfileId ego, ProfileId named) { followed_[ego] = named; }

  const PartnerModel& model() const { return *model_; }
  const std::shared_ptr<const PartnerModel>& shared_model() const { return model_; }
  Prospect ProspectOf(ProfileId ego, ProfileId other) const override;
  bool Precedes(ProfileId a, ProfileId b) const override;

  // These need the ego refreshed, and the last two need it to have a best candidate.
  const Ranking& operator[](ProfileId ego) const { return rankings_[ego]; }
  // Whether the ego asks its best candidate, and each is the other's first outright.
  bool IsMutual(ProfileId ego) const;
  // That one of its two candidates is the ego's partner. Nullopt unless the model is calibrated.
  std::optional<double> Probability(ProfileId ego, ProfileId candidate) const;

  // These need the ego tracked, and are empty if it is too large.
  // Of each friend, by slot.
  std::vector<float> Scores(ProfileId ego) const;
  // The best friends, as if those who are withheld were not there. None if the ego is withheld.
  std::vector<RankedFriend> Closest(ProfileId ego, std::size_t most) const;

 private:
  void Update(std::span<const ProfileId> egos, Moved moved);
  bool Asks(ProfileId ego, ProfileId other) const;
  bool ReadsOtherCircles() const;
  Ego EgoOf(ProfileId id, std::span<const Traffic> traffic) const;
  Ranking Rank(ProfileId id) const;

  State& state_;
  std::shared_ptr<const PartnerModel> model_;
  std::unique_ptr<version1::Ranker> version1_;  // only for such a model
  std::vector<Ranking> rankings_;
  std::vector<std::uint8_t> fresh_;
  std::vector<ProfileId> followed_;
};

}  // namespace kith
