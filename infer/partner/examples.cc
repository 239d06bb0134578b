#include "infer/partner/examples.h"

#include <algorithm>

#include "base/parallel.h"
#include "state/recount.h"

namespace kith {
namespace {

// Of each kind of example. More would add time, and hardly any accuracy.
constexpr std::size_t kMostPeople = 10'000, kMostFriends = 1'000'000;

Label LabelOf(v1::RelationshipStatus status) {
  if (status == v1::unknown) return Label::kUnknown;
  return status == v1::single ? Label::kNo : Label::kYes;
}

// Everyone as they would be had one example not declared, nor their partner. Otherwise no friend
// but the partner could rank that example first, and agreement would give the label away.
class Unaware final : public People {
 public:
  Unaware(const PartnerSample& sample, ProfileId example) : sample_(sample), example_(example) {}

  Prospect ProspectOf(ProfileId ego, ProfileId other) const override {
    const Prospect prospect = sample_.ProspectOf(ego, other);
    const bool hidden = other == example_ || (other == sample_.people[example_].standing.partner &&
                                              sample_.people[other].standing.partner == example_);
    return hidden && prospect == Prospect::kRuledOut ? Prospect::kOpen : prospect;
  }
  bool Precedes(ProfileId a, ProfileId b) const override { return sample_.Precedes(a, b); }

 private:
  const PartnerSample& sample_;
  ProfileId example_;
};

}  // namespace

Examples::Examples(const PartnerSample& sample) : sample_(sample) {
  const std::vector<PartnerSample::Person>& people = sample.people;
  std::vector<ProfileId> order;
  for (ProfileId id = 0; id < people.size(); ++id) {
    const Standing& standing = people[id].standing;
    // No verdict could be right for someone whose partner is withheld.
    const bool hidden =
        standing.partner < people.size() && !people[standing.partner].standing.nameable;
    if (people[id].rankable && standing.nameable && !hidden) order.push_back(id);
  }
  std::ranges::sort(order, {},
                    [&](ProfileId id) { return std::pair(people[id].couple, people[id].hash); });

  std::array<std::size_t, 3> friends{};
  std::vector<ProfileId> taken;
  for (const ProfileId id : order) {
    const auto [nameable, status, partner] = people[id].standing;
    const auto kind = static_cast<std::size_t>(LabelOf(status));
    friends[kind] += sample.lists.degree(id);
    if (++population_[kind] > kMostPeople || friends[kind] > kMostFriends) continue;
    const Slot slot = partner < people.size() ? sample.lists.Find(id, partner) : kNoSlot;
    examples_.push_back(
        {id, people[id].couple % kFolds, LabelOf(status), partner != kNobody, slot});
    if (slot != kNoSlot) couples_.push_back(examples_.back());
    if (status != v1::unknown) taken.push_back(id);
  }
  CountCircles(std::move(taken));
}

Ego Examples::EgoOf(ProfileId id, const People& people) const {
  const auto traffic = sample_.traffic.find(id);
  return {id,
          sample_.lists[id],
          circles_.at(id),
          traffic == sample_.traffic.end() ? std::span<const Traffic>() : traffic->second,
          sample_.size_classes,
          people};
}

std::vector<Trial> Examples::Try(std::span<const v1::PartnerPredictor> folds, bool undeclared_too) {
  std::vector<Trial> trials;
  std::vector<ProfileId> ids;
  for (const Example& example : examples_) {
    if (!undeclared_too && example.has_partner == Label::kUnknown) continue;
    trials.push_back({&example, {}, {}, false});
    ids.push_back(example.id);
  }
  CountCircles(std::exchange(ids, {}));

  std::vector<Ranking> rankings(trials.size());
  ParallelFor(trials.size(), 64, [&](std::size_t i) {
    const Example& example = *trials[i].example;
    const Ego ego = EgoOf(example.id);
    const TieFeatures features(ego);
    const Choice choice = RankFriends(folds[example.fold], ego, features, true);
    rankings[i] = choice.ranking;
    if (choice.best == kNoSlot) return;
    trials[i].evidence = EvidenceOf(ego, features, choice.best);
    trials[i].hit = choice.best == example.partner;
  });

  const auto is_answered = [&](const Ranking& own) {
    return own.asks && sample_.people[own.best.id].rankable;
  };
  for (const Ranking& own : rankings) {
    if (is_answered(own)) ids.push_back(own.best.id);
  }
  CountCircles(std::move(ids));
  ParallelFor(trials.size(), 64, [&](std::size_t i) {
    const Example& example = *trials[i].example;
    Ranking theirs;
    if (is_answered(rankings[i])) {
      const Unaware unaware(sample_, example.id);
      const Ego other = EgoOf(rankings[i].best.id, unaware);
      theirs = RankFriends(folds[example.fold], other, TieFeatures(other), true).ranking;
    }
    trials[i].agreement = AgreementOf(example.id, rankings[i], theirs);
    if (rankings[i].best.id == kNobody) trials[i].example = nullptr;
  });
  std::erase_if(trials, [](const Trial& trial) { return !trial.example; });
  return trials;
}

void Examples::CountCircles(std::vector<ProfileId> ids) {
  std::erase_if(ids, [&](ProfileId id) { return !circles_.try_emplace(id).second; });
  ParallelFor(ids.size(), 16, [&](std::size_t i) {
    circles_.at(ids[i]) = RecountCircle(sample_.lists, ids[i], true);
  });
}

}  // namespace kith
