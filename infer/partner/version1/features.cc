#include "infer/partner/version1/features.h"

#include <algorithm>
#include <cmath>

#include "base/exact_sum.h"
#include "base/parallel.h"
#include "infer/partner/measures.h"
#include "infer/partner/version1/live_features.h"

namespace kith::version1 {
namespace {

using Table = std::vector<std::vector<float>>;  // a row per slot

// These depend on the ego's circle alone. The other distances cost far more, and on the villages
// they add nothing.
constexpr std::array kViewed = {Measure::kEmbeddedness, Measure::kDispersion, Measure::kNormalised,
                                Measure::kParametric, Measure::kRecursive3};
constexpr std::array kForms = {"ln", "of_max", "rank"};
constexpr std::size_t kViewWidth = kViewed.size() * kForms.size();

// Of the pair's common friends. A couple's include people whom few others know, such as children.
constexpr std::array kOfCommonFriends = {"jaccard",
                                         "friends_of_candidate",
                                         "common_by_inverse_degree",
                                         "common_by_inverse_own_embeddedness",
                                         "common_by_inverse_their_embeddedness",
                                         "least_degree_in_common",
                                         "most_degree_in_common",
                                         "mean_ln_degree_in_common",
                                         "enclosed_in_common"};

// Appends to each row its value as ln(1 + x), as a share of the largest, and as 1 / rank.
void AppendForms(std::span<const double> values, Table& rows) {
  std::vector<float> sorted(values.begin(), values.end());
  std::ranges::sort(sorted, std::greater());
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    const auto value = static_cast<float>(values[slot]);
    const auto ahead = std::ranges::lower_bound(sorted, value, std::greater()) - sorted.begin();
    rows[slot].insert(rows[slot].end(), {std::log1p(value), value > 0 ? value / sorted.front() : 0,
                                         1.0F / static_cast<float>(ahead + 1)});
  }
}

std::vector<float> Joined(const Table& rows) {
  std::vector<float> joined;
  joined.reserve(rows.empty() ? 0 : rows.size() * rows.front().size());
  for (const std::vector<float>& row : rows) joined.insert(joined.end(), row.begin(), row.end());
  return joined;
}

std::array<double, kOfCommonFriends.size()> OfCommonFriends(const Graph& graph, ProfileId ego,
                                                            ProfileId other) {
  const FriendLists& lists = graph.lists();
  const std::span<const CommonFriend> common = lists.Common(ego, other);
  std::array<ExactSum, 4> sums;
  double least = 0;
  double most = 0;
  double enclosed = 0;  // those whose every friend is a friend of both
  for (const auto [in_own, in_theirs] : common) {
    const double degree = lists.degree(lists[ego][in_own].id);
    const double own = graph.circle(ego).counts()[in_own].embeddedness;
    const double theirs = graph.circle(other).counts()[in_theirs].embeddedness;
    sums[0].Add(1 / degree);
    sums[1].Add(1 / own);
    sums[2].Add(1 / theirs);
    sums[3].Add(std::log1p(static_cast<float>(degree)));
    least = least == 0 ? degree : std::min(least, degree);
    most = std::max(most, degree);
    enclosed += std::min(own, theirs) + 1 == degree ? 1 : 0;
  }
  const auto count = static_cast<double>(common.size());
  const double friends = lists.degree(other);
  return {count / (lists.degree(ego) + friends - count),
          friends,
          sums[0].value(),
          sums[1].value(),
          sums[2].value(),
          least,
          most,
          sums[3].value() / std::max(count, 1.0),
          enclosed};
}

}  // namespace

const std::vector<std::string>& FeatureNames(FeatureSet set) {
  static const auto names = [] {
    std::vector<std::string> live(LiveFeatures::kTieNames.begin(), LiveFeatures::kTieNames.end());
    live.insert(live.end(), LiveFeatures::kContactNames.begin(), LiveFeatures::kContactNames.end());
    std::vector<std::string> full = live;
    const auto add_forms = [&](std::string_view side, std::string_view name) {
      for (const char* form : kForms) full.push_back(fmt::format("{}{}.{}", side, name, form));
    };
    for (const char* side : {"own_", "their_"}) {
      for (const Measure measure : kViewed) add_forms(side, NameOf(measure));
    }
    for (const char* name : kOfCommonFriends) add_forms("", name);
    full.emplace_back("ln_friends");
    for (const Duration window : kWindows) {
      for (const std::string_view kind : kInteractionKinds) {
        for (const char* way : {"sent", "received"}) {
          full.push_back(fmt::format("ln_{}_{}_{}", kind, way, window / std::chrono::days(1)));
        }
      }
    }
    return std::array{live, full};
  }();
  return names[static_cast<std::size_t>(set)];
}

void Features::Prepare(std::span<const ProfileId> egos) {
  const FriendLists& lists = state_.graph().lists();
  views_.resize(lists.size());
  wanted_.Clear();
  for (const ProfileId ego : egos) {
    if (views_[ego].empty()) wanted_.Insert(ego);
    for (const Friend& other : lists[ego]) {
      if (views_[other.id].empty()) wanted_.Insert(other.id);
    }
  }
  ParallelFor(wanted_.size(), 8, [&](std::size_t i) {
    const ProfileId id = wanted_[i];
    TieMeasures measures(state_, id);
    Table rows(lists.degree(id));
    for (const Measure measure : kViewed) AppendForms(measures[measure], rows);
    views_[id] = Joined(rows);
  });
}

std::vector<float> Features::Rows(FeatureSet set, ProfileId ego) const {
  const LiveFeatures live(state_, ego);
  Table rows;
  for (Slot slot = 0; slot < state_.graph().lists().degree(ego); ++slot) {
    const LiveFeatures::TieRow row = live.OfTie(slot);
    rows.emplace_back().reserve(FeatureNames(set).size());
    rows.back().assign(row.begin(), row.end());
    rows.back().resize(FeatureNames(FeatureSet::kLive).size());
  }
  for (const auto& [slot, row] : live.contacts()) {
    std::ranges::copy(row, rows[slot].begin() + LiveFeatures::kTieNames.size());
  }
  if (set == FeatureSet::kFull) AppendFull(ego, rows);
  return Joined(rows);
}

void Features::AppendFull(ProfileId ego, Table& rows) const {
  const std::span<const Friend> friends = state_.graph().lists()[ego];
  std::array<std::vector<double>, kOfCommonFriends.size()> columns;
  for (Slot slot = 0; slot < friends.size(); ++slot) {
    const auto [other, back] = friends[slot];
    for (const float* view : {&views_[ego][slot * kViewWidth], &views_[other][back * kViewWidth]}) {
      rows[slot].insert(rows[slot].end(), view, view + kViewWidth);
    }
    const auto values = OfCommonFriends(state_.graph(), ego, other);
    for (std::size_t i = 0; i < values.size(); ++i) columns[i].push_back(values[i]);
  }
  for (const std::vector<double>& column : columns) AppendForms(column, rows);

  const auto log = [](std::size_t count) {
    return count == 0 ? 0 : std::log1p(static_cast<float>(count));
  };
  for (Slot slot = 0; slot < friends.size(); ++slot) {
    rows[slot].push_back(log(friends.size()));
    const Contact& contact = state_.facts().interactions().Between(ego, friends[slot].id);
    for (std::size_t window = 0; window < kWindows.size(); ++window) {
      for (std::size_t kind = 0; kind < kInteractionKinds.size(); ++kind) {
        rows[slot].insert(rows[slot].end(),
                          {log(contact.sent[window][kind]), log(contact.received[window][kind])});
      }
    }
  }
}

}  // namespace kith::version1
