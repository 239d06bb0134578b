#include "infer/partner/version1/live_features.h"

#include <algorithm>
#include <cmath>

#include "infer/partner/measures.h"

namespace kith::version1 {
namespace {

constexpr std::uint32_t kTabledCounts = 2048;
// An unknown age counts as this one, which is 0 to the model.
constexpr int kMiddleAge = 45;
constexpr double kAgeSpread = 15;
// Few labelled circles are larger, so a trend is not followed past this many friends.
constexpr float kLargestScale = 150;

consteval std::size_t IndexOf(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) - names.begin();
}

float Inverse(float value) { return value > 0 ? 1 / value : 0; }
float Log(std::uint32_t count) { return std::log1p(static_cast<float>(count)); }

}  // namespace

LiveFeatures::Powers LiveFeatures::Powers::Of(std::uint32_t count) {
  const auto n = static_cast<float>(count);
  return {Log(count), static_cast<float>(std::pow(count, kParametricPower)),
          static_cast<float>(1 / (count + kParametricOffset)), Inverse(n * (n - 1) / 2),
          Inverse(n)};
}

LiveFeatures::LiveFeatures(const State& state, ProfileId ego)
    : state_(state),
      ego_(ego),
      friends_(state.graph().lists()[ego]),
      ties_(state.graph().circle(ego).counts()),
      size_classes_(state.size_classes()) {
  static const std::vector<Powers> table = [] {
    std::vector<Powers> powers;
    for (std::uint32_t count = 0; count < kTabledCounts; ++count) {
      powers.push_back(Powers::Of(count));
    }
    return powers;
  }();
  static const std::vector<Size> sizes = [] {
    std::vector<Size> by_class;
    for (int size_class = 0; size_class < kSizeClasses; ++size_class) {
      const float friends = std::exp2(static_cast<float>(size_class) / kSizeClassesPerDoubling);
      by_class.push_back({std::log(friends), 1 / friends});
    }
    return by_class;
  }();
  table_ = table;
  sizes_ = sizes;
  log_friends_ = std::min(std::log(static_cast<float>(std::max<std::size_t>(friends_.size(), 1))),
                          sizes.back().log);
  scale_ = std::min(log_friends_, std::log(kLargestScale));

  TopTwo common;  // locals, which can stay in registers
  TopTwo normalised;
  TopTwo parametric;
  std::uint32_t most_bridges = 0;
  for (const TieCounts tie : ties_) {
    const Powers of_common = PowersOf(tie.embeddedness);
    common.Add(static_cast<float>(tie.embeddedness));
    normalised.Add(static_cast<float>(tie.dispersion) * of_common.inverse);
    parametric.Add(PowersOf(tie.dispersion).numerator * of_common.denominator);
    most_bridges = std::max(most_bridges, tie.dispersion);
  }
  std::tie(common_, normalised_, parametric_) = std::tie(common, normalised, parametric);
  per_common_ = Inverse(common_.first);
  per_bridge_ = Inverse(static_cast<float>(most_bridges));
  per_parametric_ = Inverse(parametric_.first);
  per_friend_ = Inverse(static_cast<float>(friends_.size()));
  FindContacts();
}

void LiveFeatures::FindContacts() {
  constexpr std::size_t kShort = 0;
  constexpr std::size_t kLong = kWindows.size() - 1;
  const Interactions::Contacts& known = state_.facts().interactions().Of(ego_);
  if (known.empty()) return;
  const SlotTable slots(state_.graph().lists(), ego_);
  std::uint64_t total = 0;
  for (const auto& [other, contact] : known) {
    if (slots[other] == kNoSlot) continue;
    const std::uint32_t sent = contact.Sent(kLong);
    const std::uint32_t received = contact.Received(kLong);
    const auto both = static_cast<float>(sent + received);
    const float mutual = Log(std::min(sent, received));
    contacts_.push_back(
        {slots[other], {Log(sent), Log(received), mutual, Log(contact.Both(kShort)), both}});
    interactions_.Add(both);
    most_mutual_ = std::max(most_mutual_, mutual);
    total += sent + received;
  }
  all_interactions_ = static_cast<float>(total);
  for (auto& contact : contacts_) {
    contact.second.back() /= all_interactions_ + 1;  // one of one is not all
  }
}

LiveFeatures::EgoRow LiveFeatures::OfEgo(Slot best) const {
  const TieRow tie = OfTie(best);
  const auto found = std::ranges::find(contacts_, best, &std::pair<Slot, ContactRow>::first);
  const ContactRow contact = found == contacts_.end() ? ContactRow() : found->second;
  const float lately = contact[IndexOf(kContactNames, "ln_interactions_30")];
  const Circle& circle = state_.graph().circle(ego_);
  const double friends = circle.friends();
  const int age =
      std::clamp(state_.facts().Age(ego_).value_or(kMiddleAge), kAdultAge, 2 * kMiddleAge);
  return {
      1,
      (age - kMiddleAge) / kAgeSpread,
      std::log1p(friends),
      static_cast<double>(circle.ties_among_friends()) / std::max(friends * (friends - 1) / 2, 1.0),
      std::log1p(common_.first),
      common_.Lead(),
      common_.first * per_friend_,
      std::log1p(normalised_.first),
      normalised_.Lead(),
      std::log1p(parametric_.first),
      parametric_.Lead(),
      std::log1p(interactions_.first),
      interactions_.Lead(),
      std::log1p(all_interactions_),
      most_mutual_,
      tie[IndexOf(kTieNames, "ln_embeddedness")],
      tie[IndexOf(kTieNames, "ln_dispersion")],
      tie[IndexOf(kTieNames, "share_of_pairs_bridged")],
      tie[IndexOf(kTieNames, "share_of_friends_in_common")],
      tie[IndexOf(kTieNames, "share_of_theirs_in_common")],
      tie[IndexOf(kTieNames, "size_gap")],
      contact[IndexOf(kContactNames, "share_of_interactions_90")],
      contact[IndexOf(kContactNames, "ln_lesser_direction_90")],
      lately,
      lately == 0 ? std::log1p(all_interactions_) : 0,
      std::min(all_interactions_, 1.0F)};
}

}  // namespace kith::version1
