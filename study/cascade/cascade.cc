#include "study/cascade/cascade.h"

#include <map>
#include <numeric>

#include <absl/container/flat_hash_set.h>

namespace kith {
namespace {

constexpr std::size_t kFewestDays = 30, kMostDays = 3'650;
constexpr std::uint32_t kLowestPeak = 10;
constexpr std::size_t kPeakWindow = 7;

class CascadeBuilder {
 public:
  // False if it is ignored.
  bool Add(std::uint32_t parent, std::uint32_t child, Time time) {
    if (parent == child) return false;
    const std::uint32_t from = PlaceOf(parent);
    const std::uint32_t to = PlaceOf(child);
    if (cascade.shares[to].from != Cascade::kRoot || RootOf(from) == to) return false;
    cascade.shares[to] = {child, from, time};
    towards_root_[to] = from;
    return true;
  }

  Cascade cascade;

 private:
  std::uint32_t PlaceOf(std::uint32_t person) {
    const auto [place, added] = places_.try_emplace(person, places_.size());
    if (added) {
      cascade.shares.push_back({person});
      towards_root_.push_back(place->second);
    }
    return place->second;
  }
  std::uint32_t RootOf(std::uint32_t place) {
    while (towards_root_[place] != place)
      place = towards_root_[place] = towards_root_[towards_root_[place]];
    return place;
  }

  absl::flat_hash_map<std::uint32_t, std::uint32_t> places_;
  std::vector<std::uint32_t> towards_root_;
};

std::pair<Time, Time> SpanOf(const Cascade& cascade) {
  std::pair span(Time::max(), Time::min());
  for (const Cascade::Share& share : cascade.shares) {
    if (share.from != Cascade::kRoot)
      span = {std::min(span.first, share.time), std::max(span.second, share.time)};
  }
  return span;
}

std::size_t DaysBetween(Time first, Time later) {
  using std::chrono::floor;
  using std::chrono::seconds;
  return (floor<seconds>(later) - floor<seconds>(first)) /
         std::chrono::days(1);  // centuries overflow nanoseconds
}

}  // namespace

absl::StatusOr<Reshares> Reshares::Read(const std::string& path, EventFiles like) {
  like.files = {{path, FileRole::kInteractions}};
  const bool mapped = like.mappings.IsNamed(path);
  absl::Status first_error;
  for (const char* clock : {"seconds", "time"}) {
    if (!mapped) {
      like.mappings = {};
      KITH_RETURN_IF_ERROR(
          like.mappings.Add(fmt::format("kind=cascade,a=parent,b=child,time={}", clock)));
    }
    EventLog events;
    const absl::Status status = ReadEvents(like, [&](const Event& event) { events.Add(event); });
    if (status.ok()) return Of(std::move(events));
    if (events.size() > 0) return status;  // so its header was understood
    first_error.Update(status);
  }
  return BadInput("{} (--reshares needs the columns cascade, parent, child, and seconds or time)",
                  MessageOf(first_error));
}

Reshares Reshares::Of(EventLog events) {
  events.SortByStamp();
  Reshares reshares;
  absl::flat_hash_map<std::string_view, std::uint32_t> numbers;
  const auto number = [&](std::string_view name) {
    const auto [entry, added] = numbers.try_emplace(name, numbers.size());
    if (added) reshares.people.emplace_back(name);
    return entry->second;
  };
  std::map<std::string_view, CascadeBuilder> builders;
  for (const Event& event : events) {
    const std::uint32_t parent = number(event.id);
    const bool kept =
        event.timed && builders[event.label].Add(parent, number(event.other), event.stamp.time);
    ++(kept ? reshares.kept : reshares.ignored);
  }
  for (auto& [name, builder] : builders) {
    if (builder.cascade.shares.empty()) continue;
    const auto [first, last] = SpanOf(builder.cascade);
    reshares.days =
        std::max(reshares.days, std::clamp(DaysBetween(first, last) + 1, kFewestDays, kMostDays));
    reshares.cascades.push_back(std::move(builder.cascade));
  }
  return reshares;
}

std::vector<TreeShape> ShapesOf(const Cascade& cascade) {
  const auto& shares = cascade.shares;
  std::vector<std::vector<std::uint32_t>> children(shares.size());
  for (std::uint32_t place = 0; place < shares.size(); ++place) {
    if (shares[place].from != Cascade::kRoot) children[shares[place].from].push_back(place);
  }
  std::vector<TreeShape> shapes;
  std::vector<double> below(shares.size(), 1);
  for (std::uint32_t root = 0; root < shares.size(); ++root) {
    if (shares[root].from != Cascade::kRoot) continue;
    TreeShape& shape = shapes.emplace_back();
    std::vector<std::uint32_t> order = {
        root};  // level by level, since chains run too deep to recurse
    for (std::size_t level = 0, end = 1; level < end; level = std::exchange(end, order.size())) {
      shape.breadth = std::max(shape.breadth, static_cast<std::uint32_t>(end - level));
      shape.depth += level > 0 ? 1 : 0;
      for (std::size_t i = level; i < end; ++i)
        std::ranges::copy(children[order[i]], std::back_inserter(order));
    }
    shape.size = static_cast<std::uint32_t>(order.size());
    const double n = shape.size;
    for (auto place = order.rbegin(); *place != root; ++place) {
      shape.virality += below[*place] * (n - below[*place]) / (n * (n - 1) / 2);
      below[shares[*place].from] += below[*place];
    }
  }
  return shapes;
}

std::vector<std::uint32_t> DailyCounts(const Cascade& cascade, std::size_t days) {
  std::vector<std::uint32_t> counts(days);
  const Time first = SpanOf(cascade).first;
  for (const Cascade::Share& share : cascade.shares) {
    if (share.from != Cascade::kRoot && DaysBetween(first, share.time) < days)
      ++counts[DaysBetween(first, share.time)];
  }
  return counts;
}

std::vector<std::size_t> PeaksOf(std::span<const std::uint32_t> counts) {
  const std::uint64_t total = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  std::vector<std::size_t> peaks;
  for (std::size_t day = 0; day < counts.size(); ++day) {
    const std::uint32_t count = counts[day];
    if (count < kLowestPeak || count * counts.size() < 2 * total) continue;
    const auto before = counts.first(day).last(std::min(day, kPeakWindow));
    const auto after = counts.subspan(day + 1, std::min(counts.size() - day - 1, kPeakWindow));
    if (std::ranges::any_of(before, [&](std::uint32_t other) { return other >= count; }) ||
        std::ranges::any_of(after, [&](std::uint32_t other) { return other > count; })) {
      continue;
    }
    if (peaks.empty() || 2 * std::ranges::min(counts.subspan(peaks.back(), day - peaks.back())) <
                             std::min(count, counts[peaks.back()])) {
      peaks.push_back(day);
    } else if (count > counts[peaks.back()]) {
      peaks.back() = day;
    }
  }
  return peaks;
}

FriendLists TiesOf(const Reshares& reshares) {
  FriendLists lists;
  lists.Resize(static_cast<ProfileId>(reshares.people.size()));
  absl::flat_hash_set<std::uint64_t> tied;
  for (const Cascade& cascade : reshares.cascades) {
    for (const Cascade::Share& share : cascade.shares) {
      if (share.from == Cascade::kRoot) continue;
      const std::uint32_t source = cascade.shares[share.from].person;
      if (tied.insert(PairKey(source, share.person)).second) lists.Add(source, share.person);
    }
  }
  return lists;
}

}  // namespace kith
