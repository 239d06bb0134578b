#include "infer/partner/measures.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "infer/partner/distances.h"
#include "infer/partner/ego.h"
#include "infer/partner/recursive.h"

namespace kith {
namespace {

using enum Measure;

constexpr int kLastRound = 7;

int Index(Measure measure) { return static_cast<int>(measure); }

}  // namespace

double ParametricDispersion(TieCounts tie) {
  return std::pow(tie.dispersion, kParametricPower) / (tie.embeddedness + kParametricOffset);
}

std::vector<Slot> SlotsInOrder(const State& state, ProfileId ego) {
  const std::span<const Friend> friends = state.graph().lists()[ego];
  std::vector<Slot> order(friends.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](Slot slot) -> const std::string& { return state.names()[friends[slot].id]; });
  return order;
}

const std::vector<double>& TieMeasures::operator[](Measure measure) {
  if (values_[Index(measure)].empty()) Compute(measure);
  return values_[Index(measure)];
}

void TieMeasures::Compute(Measure measure) {
  const FriendLists& lists = state_.graph().lists();
  std::vector<double>& values = values_[Index(measure)];
  values.resize(lists.degree(ego_));
  if (IsDispersion(measure) && state_.graph().TooLarge(ego_)) return;
  if (measure >= kWeight) {
    for (const Traffic& traffic : TrafficOf(state_, ego_)) {
      values[traffic.slot] = static_cast<double>(
          measure == kWeight ? traffic.ever : traffic.by_kind[Index(measure) - Index(kMessages90)]);
    }
    return;
  }
  if (measure >= kRecursive1) {
    if (state_.graph().circle(ego_).ties_among_friends() > 0) ComputeOnCircle(measure);
    return;
  }

  for (Slot slot = 0; slot < values.size(); ++slot) {
    const TieCounts tie = state_.graph().circle(ego_).counts()[slot];
    const ProfileId other = lists[ego_][slot].id;
    const double common = tie.embeddedness;
    if (measure == kEmbeddedness) {
      values[slot] = common;
    } else if (measure == kJaccard) {
      values[slot] = common / (lists.degree(ego_) + lists.degree(other) - common);
    } else if (measure == kDispersion) {
      values[slot] = tie.dispersion;
    } else if (measure == kNormalised) {
      values[slot] = tie.dispersion / std::max(common, 1.0);
    } else if (measure == kParametric) {
      values[slot] = ParametricDispersion(tie);
    } else {
      values[slot] = state_.facts()
                         .interactions()
                         .Between(ego_, other)
                         .Both(Index(measure) - Index(kInteractions30));
    }
  }
}

void TieMeasures::ComputeOnCircle(Measure measure) {
  if (measure <= kRecursive7) {
    const bool early = Index(measure) - Index(kRecursive1) < kPublishedRound;
    int next = Index(kRecursive1);
    for (const auto& scores :
         RecursiveDispersion(Ordered(), early ? kPublishedRound : kLastRound)) {
      Store(static_cast<Measure>(next++), scores);
    }
  } else if (measure == kTwoHops) {
    Store(measure, PairsTwoHopsApart(Ordered()));
  } else if (measure == kFourHops) {
    Store(measure, PairsFourHopsApart(Ordered()));
  } else if (measure == kLouvain) {
    Store(measure, PairsInOtherCommunities(Ordered()));
  } else {
    const Separations apart = PairsWeaklyJoined(Ordered());
    Store(kComponents, apart.components);
    Store(kDisjointPaths, apart.disjoint_paths);
  }
}

const OrderedCircle& TieMeasures::Ordered() {
  if (order_.empty()) order_ = SlotsInOrder(state_, ego_);
  if (!ordered_) ordered_.emplace(state_.graph().circle(ego_), order_);
  return *ordered_;
}

void TieMeasures::Store(Measure measure, std::span<const double> ordered) {
  std::vector<double>& values = values_[Index(measure)];
  values.resize(order_.size());
  for (std::size_t i = 0; i < ordered.size(); ++i) values[ordered_->slots[i]] = ordered[i];
}

bool SameScore(double a, double b) {
  return std::abs(a - b) <= 1e-9 * std::max(std::abs(a), std::abs(b));
}

Slot FirstBy(const State& state, ProfileId ego, std::span<const double> scores) {
  const double top = scores.empty() ? 0 : std::ranges::max(scores);
  Slot first = kNoSlot;
  for (Slot slot = 0; top > 0 && slot < scores.size(); ++slot) {
    if (SameScore(scores[slot], top) &&
        (first == kNoSlot || WinsTieBreak(state, ego, slot, first))) {
      first = slot;
    }
  }
  return first;
}

bool WinsTieBreak(const State& state, ProfileId ego, Slot a, Slot b) {
  const std::span<const TieCounts> counts = state.graph().circle(ego).counts();
  if (counts[a].embeddedness != counts[b].embeddedness) {
    return counts[a].embeddedness > counts[b].embeddedness;
  }
  const std::span<const Friend> friends = state.graph().lists()[ego];
  return state.names()[friends[a].id] < state.names()[friends[b].id];
}

}  // namespace kith
