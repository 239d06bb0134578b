// Each ego's ranking of its friends under a model, kept current.
//
// An ego's own chance for its best friend is P(it has a partner) times that friend's softmax share.
// Only if that is high enough to matter does the ego ask how the friend ranks it in turn, and only
// an ego that is first for the friend depends on more than a yes or a no. That keeps an event from
// moving the verdicts of all the friends of those that it touches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "infer/partner/live_features.h"
#include "infer/partner/model.h"

namespace kith {

// Minors and those who opted out are ranked too, so that a runner-up is never promoted.
struct Ranking {
  ProfileId best = kNobody, runner_up = kNobody;
  double share = 0, runner_up_share = 0;  // of the softmax
  double chance = 0;                      // 0 if the best has no bridge and no interaction

  bool asks() const { return chance >= 0.3; }
};

// The softmax, whose sum does not depend on the order of the scores.
class Softmax {
 public:
  explicit Softmax(std::span<const float> scores);
  double Share(float score) const;

 private:
  float top_;
  double total_ = 0;
};

class Rankings {
 public:
  using Visit = absl::FunctionRef<void(ProfileId)>;

  // It may make `state` track more egos than the shard owns.
  Rankings(State& state, std::shared_ptr<const PartnerModel> model);

  // Makes every ranking stale.
  void Adopt(std::shared_ptr<const PartnerModel> model);
  // Calls `stale` with each ego whose ranking the step may have moved.
  void Notice(const StepChanges& changes, Visit stale);
  // Brings up to date these egos' rankings, and those of the candidates that they ask, on all
  // cores. Calls moved(ego, candidate) where what `candidate` would tell `ego` has changed.
  void Refresh(std::span<const ProfileId> egos,
               absl::FunctionRef<void(ProfileId, ProfileId)> moved);
  // Stops tracking another shard's ego if nobody here asks it any more.
  void Release(ProfileId id);

  // These need the ego refreshed.
  const Ranking& operator[](ProfileId ego) const { return rankings_[ego]; }
  bool IsMutual(ProfileId ego) const {
    return rankings_[ego].asks() && rankings_[rankings_[ego].best].best == ego;
  }
  // That the best candidate is the partner, and the inputs of that.
  double Probability(ProfileId ego) const;
  std::array<double, kCalibrationNames.size()> CalibrationRow(ProfileId ego) const;
  // Of each friend, by slot.
  std::vector<float> Scores(ProfileId ego) const;

 private:
  void Update(std::span<const ProfileId> egos, absl::FunctionRef<void(ProfileId, ProfileId)> moved);
  Ranking Rank(ProfileId ego) const;
  void Score(ProfileId ego, const LiveFeatures& live, std::vector<float>& scores) const;

  State& state_;
  std::shared_ptr<const PartnerModel> model_;
  Features features_;
  std::vector<Ranking> rankings_;
  std::vector<std::uint8_t> fresh_;
};

}  // namespace kith
