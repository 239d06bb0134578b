// Ranks one ego's friends, in two stages. A weighted sum of five numbers scores every friend, and a
// richer model may then share out anew what that gave to the best eight.
#pragma once

#include <span>
#include <vector>

#include "infer/partner/features.h"
#include "kith/v1/model.pb.h"

namespace kith {

inline constexpr std::size_t kShortList = 8;
// A friend stands out with this TieFeatures::Lead(). Random graphs almost never give it to both
// ends of a tie.
inline constexpr float kClearLead = 2;

struct Candidate {
  bool operator==(const Candidate&) const = default;

  ProfileId id = kNobody;
  float lead = 0;
  float chance = 0;  // its share of the softmax; only where there is a calibration
};

// The best two of the friends whom a verdict may name.
struct Ranking {
  // Null for anyone but these two.
  const Candidate* Find(ProfileId id) const {
    return id == best.id ? &best : (id == runner_up.id ? &runner_up : nullptr);
  }
  // Whether that friend is first outright.
  bool IsTopped(ProfileId id) const { return best.id == id && !overshadowed; }
  bool operator==(const Ranking&) const = default;

  Candidate best, runner_up;
  bool overshadowed = false;  // a withheld friend ranks higher
  // Whether it matters how the best ranks the ego in turn. Most egos need not ask, which keeps an
  // event from moving the verdicts of all the friends of those that it touches.
  bool asks = false;
  // What the best's features add to the log odds that the ego has a partner at all.
  float evidence = 0;
};

// The softmax, whose sum does not depend on the order of the scores.
class Softmax {
 public:
  explicit Softmax(std::span<const float> scores);
  double Share(float score) const;
  // The logarithm of the sum of the exponentials.
  float LogTotal() const;

 private:
  float top_;
  double total_ = 0;
};

// By slot. Their softmax is each friend's chance to be the partner, given that one of them is.
void ScoreFriends(const v1::PartnerPredictor& predictor, const Ego& ego,
                  const TieFeatures& features, std::vector<float>& scores);

struct Choice {
  // Gives each candidate its share of `total`.
  void Weigh(std::span<const float> scores, double total = 1);

  Ranking ranking;
  Slot best = kNoSlot, runner_up = kNoSlot;
};

// Sets to minus infinity the scores of those who rank above the best, and may not be named.
Choice Choose(const Ego& ego, const TieFeatures& features, std::span<float> scores);

// Both steps. With `weighs`, it also finds their chances.
Choice RankFriends(const v1::PartnerPredictor& predictor, const Ego& ego,
                   const TieFeatures& features, bool weighs);

}  // namespace kith
