// What a ranker knows of each of an ego's ties. All of it follows from the ego's own circle and
// interactions, and from its friends' size classes. So an event moves few egos beyond those that it
// touches, and a shard needs no other circle.
#pragma once

#include <array>
#include <string_view>

#include "infer/partner/ego.h"

namespace kith {

// It works in the thread's scratch space, so only one may be alive on a thread.
class TieFeatures {
 public:
  // The first stage reads the first few, for every friend. Each of those grows with closeness, and
  // none with the size of the circle, so weights from a village still hold among students.
  static constexpr std::size_t kFirstWidth = 5;
  static constexpr std::array<std::string_view, 24> kNames = {
      "ln_dispersion", "parametric_of_max", "jaccard_of_max", "interactions_of_max",
      "ln_interactions_30",
      // The second stage also reads the rest, for a short list.
      "ln_embeddedness", "jaccard", "share_of_own_friends", "share_of_their_friends",
      "ln_their_size", "size_gap", "ln_interactions", "share_of_interactions", "ln_interactions_90",
      "ln_lesser_direction_90", "ln_message_90", "ln_photo_90", "ln_view_90",
      // A couple's common friends include people whom few others know, such as their children.
      "ln_resource_allocation", "share_of_resource_allocation", "ln_enclosed_in_common",
      "ln_least_size_in_common", "mean_ln_size_in_common", "share_of_pairs_bridged"};
  static constexpr auto kFirstNames = std::span(kNames).first<kFirstWidth>();

  using FirstRow = std::array<float, kFirstWidth>;
  using Row = std::array<float, kNames.size()>;

  explicit TieFeatures(const Ego& ego);

  FirstRow First(Slot slot) const;
  Row All(Slot slot) const;
  // The weighted sum of First() for every slot, without building the rows.
  void WeighFirst(std::span<const double> weights, std::span<float> scores) const;

  // By how much the friend's dispersion, or count of interactions, tops that of every other. The
  // difference is of square roots, which chance moves about as far for large counts as for small.
  // Minus infinity if the friend has neither.
  float Lead(Slot slot) const;

 private:
  struct Tie {
    float log_dispersion, parametric, jaccard;
    // What the friend adds as a common friend of others.
    std::uint32_t resource;
    std::uint8_t size_class;
    bool enclosed;  // they may have no friend outside this circle
  };
  struct TopTwo {
    void Add(std::uint64_t count) {
      second = std::max(second, std::min(first, count));
      first = std::max(first, count);
    }
    float LeadOf(std::uint64_t count) const;

    std::uint64_t first = 0, second = 0;
  };

  const Traffic& TrafficAt(Slot slot) const;

  const Ego& ego_;
  std::span<Tie> ties_;
  TopTwo dispersion_, interactions_;
  std::uint64_t all_resource_ = 0, all_interactions_ = 0;
  float per_parametric_, per_jaccard_, per_interaction_;
};

}  // namespace kith
