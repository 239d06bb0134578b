// The features that deltas keep current: an ego's own counts and interactions, and its friends'
// size classes. They are logarithms and shares, so that one model serves a village and a network of
// thousands of friends.
#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "state/state.h"

namespace kith::version1 {

class LiveFeatures {
 public:
  static constexpr std::array<std::string_view, 15> kTieNames = {"ln_embeddedness",
                                                                 "ln_dispersion",
                                                                 "embeddedness_of_max",
                                                                 "dispersion_of_max",
                                                                 "parametric_of_max",
                                                                 "share_of_pairs_bridged",
                                                                 "share_of_friends_in_common",
                                                                 "isolated",
                                                                 "ln_their_size",
                                                                 "share_of_theirs_in_common",
                                                                 "size_gap",
                                                                 "ln_embeddedness_by_size",
                                                                 "ln_dispersion_by_size",
                                                                 "ln_their_size_by_size",
                                                                 "share_of_theirs_by_size"};
  static constexpr std::array<std::string_view, 5> kContactNames = {
      "ln_sent_90", "ln_received_90", "ln_lesser_direction_90", "ln_interactions_30",
      "share_of_interactions_90"};
  static constexpr std::array<std::string_view, 26> kEgoNames = {"one",
                                                                 "age",
                                                                 "ln_friends",
                                                                 "clustering",
                                                                 "ln_max_embeddedness",
                                                                 "embeddedness_lead",
                                                                 "max_share_in_common",
                                                                 "ln_max_normalised",
                                                                 "normalised_lead",
                                                                 "ln_max_parametric",
                                                                 "parametric_lead",
                                                                 "ln_max_interactions",
                                                                 "interactions_lead",
                                                                 "ln_interactions",
                                                                 "ln_max_lesser_direction",
                                                                 "best_ln_embeddedness",
                                                                 "best_ln_dispersion",
                                                                 "best_share_of_pairs_bridged",
                                                                 "best_share_of_friends_in_common",
                                                                 "best_share_of_theirs_in_common",
                                                                 "best_size_gap",
                                                                 "best_share_of_interactions",
                                                                 "best_ln_lesser_direction",
                                                                 "best_ln_interactions_30",
                                                                 "best_has_gone_quiet",
                                                                 "interacts"};

  using TieRow = std::array<float, kTieNames.size()>;
  using ContactRow = std::array<float, kContactNames.size()>;
  using EgoRow = std::array<double, kEgoNames.size()>;

  // The ego must be tracked, and not too large.
  LiveFeatures(const State& state, ProfileId ego);

  TieRow OfTie(Slot slot) const {
    const TieCounts tie = ties_[slot];
    const auto common = static_cast<float>(tie.embeddedness);
    const auto bridges = static_cast<float>(tie.dispersion);
    const Powers of_bridges = PowersOf(tie.dispersion);
    const Powers of_common = PowersOf(tie.embeddedness);
    const Size theirs = sizes_[size_classes_[friends_[slot].id]];
    const float their_share = std::min(common * theirs.inverse, 1.0F);
    return {of_common.log,
            of_bridges.log,
            common * per_common_,
            bridges * per_bridge_,
            of_bridges.numerator * of_common.denominator * per_parametric_,
            bridges * of_common.per_pair,
            common * per_friend_,
            tie.embeddedness == 0 ? 1.0F : 0.0F,
            theirs.log,
            their_share,
            std::abs(theirs.log - log_friends_),
            of_common.log * scale_,
            of_bridges.log * scale_,
            theirs.log * scale_,
            their_share * scale_};
  }
  // Only for friends with an interaction. All others have zeros.
  const std::vector<std::pair<Slot, ContactRow>>& contacts() const { return contacts_; }
  // For the question whether the ego has a partner at all, given its best friend. It never says
  // whether the age is known.
  EgoRow OfEgo(Slot best) const;

 private:
  // What the features need of a count. They are looked up, since this is every verdict's inner
  // loop.
  struct Powers {
    static Powers Of(std::uint32_t count);
    float log, numerator, denominator, per_pair,
        inverse;  // the middle two make the parametric form
  };
  struct Size {
    float log, inverse;
  };
  struct TopTwo {
    void Add(float value) {
      second = std::max(second, std::min(first, value));
      first = std::max(first, value);
    }
    double Lead() const { return first > 0 ? 1 - second / first : 0; }
    float first = 0, second = 0;
  };

  Powers PowersOf(std::uint32_t count) const {
    return count < table_.size() ? table_[count] : Powers::Of(count);
  }
  void FindContacts();

  const State& state_;
  ProfileId ego_;
  std::span<const Friend> friends_;
  std::span<const TieCounts> ties_;
  std::span<const std::uint8_t> size_classes_;
  std::span<const Powers> table_;
  std::span<const Size> sizes_;  // by class
  TopTwo common_, normalised_, parametric_, interactions_;
  float all_interactions_ = 0, most_mutual_ = 0;
  float per_common_, per_bridge_, per_parametric_, per_friend_;
  float log_friends_, scale_;  // the second lets weights differ between small and large circles
  std::vector<std::pair<Slot, ContactRow>> contacts_;
};

}  // namespace kith::version1
