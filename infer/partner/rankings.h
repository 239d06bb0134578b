// Each ego's ranking of its friends under a model, kept current.
//
// An ego's own chance for its best friend is P(it has a partner) times that friend's softmax share.
// Only if that is high enough to matter does the ego ask how the friend ranks it in turn, and the
// answer depends on no more than that friend's best two. That keeps an event from moving the
// verdicts of all the friends of those that it touches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "infer/partner/live_features.h"
#include "infer/partner/model.h"

namespace kith {

struct Candidate {
  bool operator==(const Candidate&) const = default;

  ProfileId id = kNobody;
  double share = 0;   // of the softmax
  double chance = 0;  // 0 if the tie has no bridge and no interaction
};

// Minors and those who opted out are ranked too, so that a runner-up is never promoted.
struct Ranking {
  // Null for anyone but these two.
  const Candidate* Find(ProfileId id) const {
    return id == best.id ? &best : (id == runner_up.id ? &runner_up : nullptr);
  }
  bool asks() const { return best.chance >= 0.3; }
  bool operator==(const Ranking&) const = default;

  Candidate best, runner_up;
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
  // cores. Calls moved(ego, candidate) where what `candidate` would tell `ego`, one of this
  // shard's, has changed.
  void Refresh(std::span<const ProfileId> egos,
               absl::FunctionRef<void(ProfileId, ProfileId)> moved);
  // Stops tracking another shard's ego if nobody here asks it any more.
  void Release(ProfileId id);

  // Makes the ego ask its published partner too, whatever its chance. kNobody ends that.
  void Follow(ProfileId ego, ProfileId partner) { followed_[ego] = partner; }

  // These need the ego refreshed.
  const Ranking& operator[](ProfileId ego) const { return rankings_[ego]; }
  // Whether the ego asks its best candidate, and is that one's best in turn.
  bool IsMutual(ProfileId ego) const {
    return rankings_[ego].asks() && rankings_[rankings_[ego].best.id].best.id == ego;
  }
  // That one of the ego's two candidates is its partner, and the inputs of that.
  double Probability(ProfileId ego, const Candidate& candidate) const;
  std::array<double, kCalibrationNames.size()> CalibrationRow(ProfileId ego,
                                                              const Candidate& candidate) const;
  // Of each friend, by slot.
  std::vector<float> Scores(ProfileId ego) const;

 private:
  void Update(std::span<const ProfileId> egos, absl::FunctionRef<void(ProfileId, ProfileId)> moved);
  bool Asks(ProfileId ego, ProfileId other) const;
  Ranking Rank(ProfileId ego) const;
  void Score(ProfileId ego, const LiveFeatures& live, std::vector<float>& scores) const;

  State& state_;
  std::shared_ptr<const PartnerModel> model_;
  Features features_;
  std::vector<Ranking> rankings_;
  std::vector<std::uint8_t> fresh_;
  std::vector<ProfileId> followed_;
};

}  // namespace kith
