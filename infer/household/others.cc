// Nearly all pairs are not housemates, so how such pairs compare can be counted.
#include "base/parallel.h"
#include "infer/household/tally.h"

namespace kith {
namespace {

constexpr std::size_t kRandomPairs = 30'000;
constexpr std::size_t kProfilesForCrowds = 20'000;
constexpr std::size_t kProfilesForWalks = 500;
constexpr std::size_t kAcquaintancesEach = 100;
constexpr std::uint32_t kMaxWalkedFriends = 5'000;
constexpr double kWorthDiscounting = 0.25;

// The share of pairs that are at another level in `a` than they would be in `b`.
double Distance(const Likeness& a, const Likeness& b) {
  double moved = 0;
  for (Level level = 0; level < kUnequalLevels; ++level) {
    moved += std::max(0.0, b.Of(level, 0) - a.Of(level, 0));
  }
  return moved;
}

struct Counter {
  void CountStrangers() const {
    Tally tally;
    const std::size_t size = people.size();
    for (std::size_t i = 0; i < std::min(kRandomPairs, size * (size - 1) / 2); ++i) {
      tally.Add(roster.CompareCells(scene, people[i % size], people[(i + 1 + i / size) % size]));
    }
    for (std::size_t c = 0; c < weights.columns.size(); ++c) {
      const auto& counts = tally.apart(c);
      const double unequal = std::accumulate(counts.begin(), counts.end(), 0.0);
      // One imagined pair at each level's usual rate: the finest are too rare to turn up.
      for (Level level = 0; level < kUnequalLevels; ++level) {
        const double usual = roster.columns()[c].UsualShare(level);
        weights.columns[c].others[0].apart[level] =
            (counts[level] + 1) * usual / (unequal * usual + 1);
      }
    }
  }

  // How pairs compare that are close in `column`, with a crowd between them.
  Tally CountCrowds(std::size_t column) const {
    const auto cell = [&](ProfileId id) { return roster.cells(id)[column]; };
    // Where values are many, a sample of profiles would hold no crowd, so it is one of values.
    const bool by_value = roster.columns()[column].chance() < 0.01 &&
                          roster.columns()[column].type() == AttributeType::kCategory;
    const std::uint64_t parts = people.size() / kProfilesForCrowds + 1;
    std::vector<ProfileId> sample;
    for (std::size_t i = 0; i < people.size(); ++i) {
      const Cell own = cell(people[i]);
      if (own.known() && (by_value ? own.value : i) % parts == 0) sample.push_back(people[i]);
    }
    std::ranges::stable_sort(
        sample, {}, [&](ProfileId id) { return std::pair(cell(id).rank, cell(id).value); });
    Tally tally;
    for (std::size_t i = kCrowd; i < sample.size(); ++i) {
      const Comparison pair = roster.CompareCells(scene, sample[i - kCrowd], sample[i]);
      if (IsClose(pair.levels[column])) tally.Add(pair);
    }
    return tally;
  }

  void CountImplications() const {
    std::vector<Tally> crowds(weights.columns.size());
    ParallelFor(crowds.size(), 1, [&](std::size_t c) { crowds[c] = CountCrowds(c); });
    for (std::size_t c = 0; c < crowds.size(); ++c) {
      const Likeness& strangers = weights.columns[c].others[0];
      auto& implied = weights.columns[c].implied;
      for (std::size_t earlier = 0; earlier < c; ++earlier) {
        const Likeness likeness = crowds[earlier].Of(c, strangers);
        if (Distance(likeness, strangers) >= kWorthDiscounting)
          implied.emplace_back(earlier, likeness);
      }
      std::ranges::stable_sort(implied, std::greater(), [&](const auto& entry) {
        return Distance(entry.second, strangers);
      });
    }
  }

  // Random pairs would hardly ever overlap, so this walks two steps out from a sample of profiles.
  ByOverlap CountOverlaps() const {
    const FriendLists& lists = scene.lists;
    ProfileSet among;
    for (const ProfileId id : people) {
      if (lists.degree(id) > 0) among.Insert(id);
    }
    const auto counted = [&](ProfileId id) { return among.contains(id); };
    const auto everyone = static_cast<double>(among.size());
    ByOverlap counts{};
    Tally acquaintances;
    std::vector<std::uint32_t> common(lists.size());
    ProfileSet reached;
    for (const ProfileId id : people.first(std::min(people.size(), kProfilesForWalks))) {
      if (!counted(id) || lists.degree(id) > kMaxWalkedFriends) continue;
      Walk(id, reached, common);
      counts[0] += everyone - 1;
      std::vector<ProfileId> distant;
      for (std::size_t i = 0; i < reached.size(); ++i) {
        const ProfileId other = reached[i];
        const Overlap overlap{i < lists.degree(id), std::exchange(common[other], 0),
                              lists.degree(id), lists.degree(other)};
        if (other == id || !counted(other)) continue;
        --counts[0];
        ++counts[overlap.level()];
        if (overlap.closeness() == 1) distant.push_back(other);
      }
      const std::size_t one_in = distant.size() / kAcquaintancesEach + 1;
      std::erase_if(distant, [&](ProfileId other) {
        return scene.population.name_hashes[other] % one_in != 0;
      });
      scene.population.Shuffle(distant);
      for (const ProfileId other : distant)
        acquaintances.Add(roster.CompareCells(scene, id, other));
    }
    for (std::size_t c = 0; c < weights.columns.size(); ++c) {
      weights.columns[c].others[1] = acquaintances.Of(c, weights.columns[c].others[0]);
    }
    return Shares(counts);
  }

  // Friends come first in `reached`.
  void Walk(ProfileId id, ProfileSet& reached, std::vector<std::uint32_t>& common) const {
    reached.Clear();
    for (const Friend& via : scene.lists[id]) reached.Insert(via.id);
    for (const Friend& via : scene.lists[id]) {
      if (scene.lists.degree(via.id) > kMaxWalkedFriends) continue;
      for (const Friend& other : scene.lists[via.id]) {
        reached.Insert(other.id);
        ++common[other.id];
      }
    }
  }

  const Scene& scene;
  const Roster& roster;
  std::span<const ProfileId> people;
  Weights& weights;
};

}  // namespace

ByOverlap CountOthers(const Scene& scene, const Roster& roster, std::span<const ProfileId> people,
                      Weights& weights) {
  const Counter counter{scene, roster, people, weights};
  counter.CountStrangers();
  counter.CountImplications();
  return counter.CountOverlaps();
}

}  // namespace kith
