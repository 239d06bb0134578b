// Learns the household model without labels. How often a finding holds for just any pair is
// counted. How often it holds for housemates is estimated by expectation-maximisation: score the
// candidate pairs, count their findings weighted by those scores, and repeat.
#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "infer/household/blocks.h"
#include "infer/household/model.h"

namespace kith {
namespace {

constexpr double kHousematesEach = 1.5;  // before any evidence
constexpr double kMaxPriorOdds = 0.1;
// Joining at the same time, or having the same friends, never makes a household by itself.
constexpr double kMaxCircumstantialOdds = 0.5;
constexpr double kMaxInherited = 0.98;  // people mistype, and move
constexpr double kImaginedPairs = 4;    // the weight of the first guesses
constexpr int kRounds = 12;
constexpr std::size_t kProfilesForPairs = 4'000;
constexpr std::size_t kProfilesForOverlap = 500;
constexpr std::uint32_t kMaxWalkedFriends = 5'000;

struct Pair {
  const Traits *a, *b;
  std::optional<std::size_t> overlap;
};

// A finding with a few levels, and how often each occurs.
template <std::size_t kLevels>
struct Levels {
  std::array<double, kLevels> Shares() const {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0) + kImaginedPairs;
    std::array<double, kLevels> shares = counts;
    for (double& share : shares) share = (share + kImaginedPairs / kLevels) / total;
    return shares;
  }
  std::array<double, kLevels> FactorsOver(const Levels& anyone, double prior_odds) const {
    std::array<double, kLevels> factors = Shares();
    const std::array<double, kLevels> base = anyone.Shares();
    for (std::size_t level = 0; level < kLevels; ++level) {
      factors[level] = std::min(factors[level] / base[level], kMaxCircumstantialOdds / prior_odds);
    }
    return factors;
  }

  std::array<double, kLevels> counts{};
};

// Matches of one attribute over some pairs, beyond what chance would give.
struct Agreement {
  void Add(const HouseholdModel& model, Traits::Value x, Traits::Value y, double weight) {
    const auto& attribute = model.attributes.at(x.attribute);
    const double chance =
        (model.Commonness(attribute, x.value) + model.Commonness(attribute, y.value)) / 2;
    excess += weight * ((x == y ? 1 : 0) - chance);
    room += weight * (1 - chance);
  }
  double Rate(double guess) const {
    return std::clamp((excess + kImaginedPairs * guess) / (room + kImaginedPairs), 0.0,
                      kMaxInherited);
  }

  double excess = 0, room = 0;
};

class Learner {
 public:
  Learner(const Population& population, const FriendLists& lists)
      : population_(population), lists_(lists) {
    for (ProfileId id = 0; id < population.traits.size(); ++id) {
      if (!traits(id).blank()) people_.push_back(id);
    }
    SortByHash(people_);
  }

  HouseholdModel Learn() && {
    model_.prior_odds =
        std::min(kMaxPriorOdds, kHousematesEach / static_cast<double>(people_.size() + 1));
    CountValues();
    CountAgreementOfFriends();
    const Levels<kGapLevels> gaps = CountGaps();
    const Levels<kOverlapLevels> overlaps = CountOverlaps();
    const std::vector<Pair> pairs = CandidatePairs();

    Levels<kGapLevels> housemate_gaps;
    Levels<kOverlapLevels> housemate_overlaps;
    std::vector<double> scores(pairs.size());
    for (int round = 0;; ++round) {
      model_.gap_factors = housemate_gaps.FactorsOver(gaps, model_.prior_odds);
      model_.overlap_factors = housemate_overlaps.FactorsOver(overlaps, model_.prior_odds);
      if (round == kRounds) return std::move(model_);
      ParallelFor(pairs.size(), 4096, [&](std::size_t i) {
        scores[i] = model_.Probability(*pairs[i].a, *pairs[i].b, pairs[i].overlap);
      });

      housemate_gaps = {};
      housemate_overlaps = {};
      absl::flat_hash_map<std::uint64_t, Agreement> agreements;
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const auto& [a, b, overlap] = pairs[i];
        if (scores[i] < 1e-3) continue;
        if (const auto gap = GapLevel(*a, *b)) housemate_gaps.counts[*gap] += scores[i];
        if (overlap) housemate_overlaps.counts[*overlap] += scores[i];
        Tally(*a, *b, scores[i], agreements);
      }
      for (auto& [key, attribute] : model_.attributes) {
        attribute.inherited = agreements[key].Rate(0.5);
      }
    }
  }

 private:
  const Traits& traits(ProfileId id) const { return population_.traits[id]; }
  std::span<const ProfileId> Sample(std::size_t most) const {
    return std::span(people_).first(std::min(most, people_.size()));
  }
  void SortByHash(std::vector<ProfileId>& ids) const {
    std::ranges::sort(ids, {}, [&](ProfileId id) { return population_.name_hashes[id]; });
  }
  void Tally(const Traits& a, const Traits& b, double weight,
             absl::flat_hash_map<std::uint64_t, Agreement>& agreements) const {
    ForEachKnownToBoth(a, b, [&](Traits::Value x, Traits::Value y) {
      agreements[x.attribute].Add(model_, x, y, weight);
    });
  }

  void CountValues() {
    for (const ProfileId id : people_) {
      for (const auto [attribute, value] : traits(id).values) {
        ++model_.attributes[attribute].known;
        ++model_.crowds[value];
      }
    }
    absl::erase_if(model_.crowds, [](const auto& entry) { return entry.second < 3; });
    model_.crowds.rehash(0);
  }

  void CountAgreementOfFriends() {
    absl::flat_hash_map<std::uint64_t, Agreement> agreements;
    for (const ProfileId id : Sample(kProfilesForPairs)) {
      if (lists_.degree(id) > kMaxWalkedFriends) continue;
      std::vector<ProfileId> friends;
      for (const Friend& other : lists_[id]) friends.push_back(other.id);
      SortByHash(friends);
      for (const ProfileId other : friends) Tally(traits(id), traits(other), 1, agreements);
    }
    for (auto& [key, attribute] : model_.attributes) {
      attribute.among_friends = agreements[key].Rate(0);
    }
  }

  Levels<kGapLevels> CountGaps() const {
    std::vector<Time> times;
    for (const ProfileId id : people_) {
      if (const auto& created_at = traits(id).created_at) times.push_back(*created_at);
    }
    std::ranges::sort(times);
    Levels<kGapLevels> gaps;
    for (auto time = times.begin(); time != times.end(); ++time) {
      auto from = time + 1;
      for (std::size_t level = 0; level < kGapLevels; ++level) {
        const auto to = level < kCreationGaps.size()
                            ? std::upper_bound(from, times.end(), *time + kCreationGaps[level])
                            : times.end();
        gaps.counts[level] += static_cast<double>(to - std::exchange(from, to));
      }
    }
    return gaps;
  }

  // Random pairs would hardly ever overlap, so walk two steps out from a sample of profiles.
  Levels<kOverlapLevels> CountOverlaps() const {
    const auto counted = [&](ProfileId id) { return !traits(id).blank() && lists_.degree(id) > 0; };
    const auto everyone = static_cast<double>(std::ranges::count_if(people_, counted));
    Levels<kOverlapLevels> overlaps;
    std::vector<std::uint32_t> common(lists_.size());
    ProfileSet reached;
    for (const ProfileId id : Sample(kProfilesForOverlap)) {
      if (!counted(id) || lists_.degree(id) > kMaxWalkedFriends) continue;
      for (const Friend& via : lists_[id]) reached.Insert(via.id);
      for (const Friend& via : lists_[id]) {
        if (lists_.degree(via.id) > kMaxWalkedFriends) continue;
        for (const Friend& other : lists_[via.id]) {
          reached.Insert(other.id);
          ++common[other.id];
        }
      }
      overlaps.counts[0] += everyone - 1;
      for (std::size_t i = 0; i < reached.size(); ++i) {
        const ProfileId other = reached[i];
        const std::uint32_t shared = std::exchange(common[other], 0);
        if (other == id || !counted(other)) continue;
        --overlaps.counts[0];
        ++overlaps.counts[OverlapLevel(i < lists_.degree(id), shared, lists_.degree(id),
                                       lists_.degree(other))];
      }
      reached.Clear();
    }
    return overlaps;
  }

  std::vector<Pair> CandidatePairs() const {
    Blocks blocks;
    ProfileSet moved;
    for (const ProfileId id : people_) {
      blocks.Assign(id, BlockingKeys(population_, lists_, id), moved);
    }
    const std::span<const ProfileId> sample = Sample(kProfilesForPairs);
    std::vector<std::vector<Pair>> found(sample.size());
    ParallelFor(sample.size(), 32, [&](std::size_t i) {
      std::vector<ProfileId> candidates = blocks.Candidates(sample[i]);
      SortByHash(candidates);
      for (const ProfileId other : candidates) {
        found[i].push_back(
            {&traits(sample[i]), &traits(other), OverlapLevel(lists_, sample[i], other)});
      }
    });
    std::vector<Pair> pairs;
    for (const auto& some : found) pairs.insert(pairs.end(), some.begin(), some.end());
    return pairs;
  }

  const Population& population_;
  const FriendLists& lists_;
  std::vector<ProfileId> people_;  // all who are not blank, in the order of their hashes
  HouseholdModel model_;
};

}  // namespace

HouseholdModel LearnHouseholdModel(const Population& population, const FriendLists& lists) {
  return Learner(population, lists).Learn();
}

}  // namespace kith
