// Learns without labels how housemates compare, by expectation-maximisation: score the candidate
// pairs of a sample of profiles, count their findings weighted by those scores, and repeat.
#include "base/parallel.h"
#include "infer/household/tally.h"

namespace kith {
namespace {

constexpr std::size_t kProfilesForPairs = 3'000;
constexpr int kRounds = 12, kRoundsBeforeClosing = 2;
constexpr double kNegligible = 1e-3;

constexpr double kFewestHousemates = 1.5, kMostHousemates = 4;  // each, before any evidence
constexpr double kMaxPriorOdds = 0.1;
// These never make a household by themselves: a date, a close number, the same friends; and a match
// in a column where most values have crowds, such as a first name.
constexpr double kMaxCircumstantialOdds = 0.5, kMaxCrowdedOdds = 0.8;
// Of housemates with unequal numbers, dates or places, at least this share are as far apart as
// strangers.
constexpr double kLikeStrangers = 0.25;
// And at least this share have the same value where values are rare, as addresses are. Where few
// live together, coincidences of other kinds would otherwise teach that addresses do not matter.
constexpr double kLeastInherited = 0.25;

class Learner {
 public:
  Learner(const Scene& scene, const Roster& roster, std::span<const ProfileId> people)
      : scene_(scene), roster_(roster), columns_(roster.columns()) {
    std::ranges::copy_if(people, std::back_inserter(people_),
                         [&](ProfileId id) { return !scene.traits(id).blank(); });
    weights_.columns.resize(columns_.size());
    sample_.resize(std::min(people_.size(), kProfilesForPairs));
  }

  Weights Learn() && {
    others_overlap_ = CountOthers(scene_, roster_, people_, weights_);
    ParallelFor(sample_.size(), 32, [&](std::size_t i) { sample_[i] = PairsOf(people_[i]); });
    for (int round = 0; round < kRounds; ++round) {
      Maximise();  // all scores are 0 at first, which leaves the first guesses
      ParallelFor(sample_.size(), 32,
                  [&](std::size_t i) { Expect(sample_[i], round >= kRoundsBeforeClosing); });
    }
    Maximise();
    return std::move(weights_);
  }

 private:
  struct Pair {
    Comparison comparison;
    double direct = 0, score = 0;
  };

  std::vector<Pair> PairsOf(ProfileId id) const {
    std::vector<ProfileId> others = roster_.Candidates(scene_, id);
    std::erase_if(others, [&](ProfileId other) { return scene_.traits(other).blank(); });
    scene_.population.Shuffle(others);
    std::vector<Pair> pairs;
    pairs.reserve(others.size());
    roster_.CompareAll(scene_, id, others,
                       [&](const Comparison& pair) { pairs.push_back({pair}); });
    return pairs;
  }

  // A housemate's housemate is a housemate, however little the two have in common. Without
  // `closing` such triangles, the rounds would home in on the most alike of housemates, and forget
  // the rest.
  void Expect(std::vector<Pair>& pairs, bool closing) const {
    for (Pair& pair : pairs) pair.score = pair.direct = weights_.Probability(pair.comparison);
    for (const Pair& via : pairs) {
      if (!closing || via.direct < 0.5) continue;
      for (Pair& pair : pairs) {
        if (pair.direct < kNegligible || pair.score >= 0.9 * via.direct) continue;
        const Comparison onward = roster_.Compare(scene_, via.comparison.b, pair.comparison.b);
        pair.score = std::max(pair.score, via.direct * weights_.Probability(onward));
      }
    }
  }

  void Maximise() {
    Tally housemates;
    Tally friends;
    ByOverlap overlaps{};
    double found = 0;
    for (const std::vector<Pair>& pairs : sample_) {
      for (const auto& [pair, direct, score] : pairs) {
        if (pair.overlap.tied) friends.Add(pair, 1 - score);
        found += score;
        if (score < kNegligible) continue;
        housemates.Add(pair, score);
        if (pair.overlap.known()) overlaps[pair.overlap.level()] += score;
      }
    }

    const double each = std::clamp(found / static_cast<double>(sample_.size() + 1),
                                   kFewestHousemates, kMostHousemates);
    weights_.prior_odds = std::min(kMaxPriorOdds, each / static_cast<double>(people_.size() + 1));
    weights_.most_circumstantial = kMaxCircumstantialOdds / weights_.prior_odds;
    overlaps = Shares(overlaps);
    for (std::size_t level = 0; level < overlaps.size(); ++level) {
      weights_.overlap_factors[level] =
          std::min(overlaps[level] / others_overlap_[level], weights_.most_circumstantial);
    }
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      Weights::OfColumn& weights = weights_.columns[c];
      const Likeness& strangers = weights.others[0];
      weights.others[2] = friends.Of(c, strangers);
      weights.housemates = housemates.Of(c, FirstGuess(strangers));
      weights.spelt = columns_[c].type() == AttributeType::kCategory;
      for (Level level = 0; !weights.spelt && level < kUnequalLevels; ++level) {
        double& share = weights.housemates.apart[level];
        share = std::lerp(share, strangers.apart[level], kLikeStrangers);
      }
      weights.most = MostOddsAlone(columns_[c]) / weights_.prior_odds;
      if (weights.spelt && !IsCrowded(columns_[c])) {
        weights.housemates.inherited = std::max(weights.housemates.inherited, kLeastInherited);
      }
      weights.own = each * weights.housemates.inherited / columns_[c].known();
    }
  }

  static double MostOddsAlone(const Column& column) {
    constexpr double kSurest = 1e3;
    if (column.type() == AttributeType::kDate) return kMaxCircumstantialOdds;
    return IsCrowded(column) ? kMaxCrowdedOdds : kSurest;
  }

  static bool IsCrowded(const Column& column) {
    return 2 * column.chance() * column.known() > kCrowd;
  }

  // Half of all housemates have the same value, and some of the rest a close one.
  static Likeness FirstGuess(Likeness guess) {
    constexpr double kClose = 0.2;
    guess.inherited = 0.5;
    const auto levels = static_cast<double>(kUnequalLevels - std::ranges::count(guess.apart, 0.0));
    for (double& share : guess.apart) share = share > 0 ? std::lerp(share, 1 / levels, kClose) : 0;
    return guess;
  }

  Scene scene_;
  const Roster& roster_;
  std::span<const Column> columns_;
  std::vector<ProfileId> people_;          // all who are not blank, shuffled
  std::vector<std::vector<Pair>> sample_;  // the candidate pairs of the first of them
  ByOverlap others_overlap_{};
  Weights weights_;
};

}  // namespace

Weights LearnWeights(const Scene& scene, const Roster& roster, std::span<const ProfileId> people) {
  return Learner(scene, roster, people).Learn();
}

}  // namespace kith
