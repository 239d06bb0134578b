#include "study/channel/surrogates.h"

#include <numeric>
#include <optional>

#include <absl/container/flat_hash_set.h>

#include "study/dice.h"

namespace kith {
namespace {

constexpr std::uint64_t kMaxTies = 200'000'000;

absl::Status CheckSize(ProfileId people, std::uint32_t degree) {
  if (degree >= people) return WrongCall("--degree must be less than --people");
  if (std::uint64_t{people} * degree > 2 * kMaxTies)
    return WrongCall("that would be more than {} ties", kMaxTies);
  return absl::OkStatus();
}

// Pairs up stubs, and draws again only those that made a loop or a repeat. Nullopt if that is
// stuck.
std::optional<absl::flat_hash_set<std::uint64_t>> PairStubs(ProfileId people, std::uint32_t degree,
                                                            Dice& dice) {
  constexpr int kPatience = 50;
  std::vector<ProfileId> stubs;
  for (ProfileId id = 0; id < people; ++id) stubs.insert(stubs.end(), degree, id);
  absl::flat_hash_set<std::uint64_t> ties;
  for (int idle = 0; !stubs.empty();) {
    dice.Shuffle(stubs);
    std::vector<ProfileId> left;
    for (std::size_t i = 0; i < stubs.size(); i += 2) {
      if (stubs[i] == stubs[i + 1] || !ties.insert(PairKey(stubs[i], stubs[i + 1])).second)
        left.insert(left.end(), {stubs[i], stubs[i + 1]});
    }
    idle = left.size() == stubs.size() ? idle + 1 : 0;
    if (idle == kPatience) return std::nullopt;
    stubs = std::move(left);
  }
  return ties;
}

class WeightedNetwork {
 public:
  WeightedNetwork(ProfileId people, std::uint64_t seed) : dice_(seed), weights_(people) {
    lists_.Resize(people);
  }

  void Step() {
    constexpr double kMeetStranger = 0.0007, kMeetFriendOfFriend = 0.07, kLapse = 0.001;
    for (ProfileId id = 0; id < lists_.size(); ++id) {
      if (lists_.degree(id) == 0 || dice_.Chance(kMeetStranger)) MeetStranger(id);
      const Slot first = Draw(id, kNoSlot);
      if (first == kNoSlot) continue;
      const Friend host = lists_[id][first];
      const Slot second = Draw(host.id, host.back);
      Strengthen(id, first);
      if (second == kNoSlot) continue;
      Strengthen(host.id, second);
      const ProfileId guest = lists_[host.id][second].id;
      if (const Slot known = lists_.Find(id, guest); known != kNoSlot) {
        Strengthen(id, known);
      } else if (dice_.Chance(kMeetFriendOfFriend)) {
        Tie(id, guest);
      }
    }
    for (ProfileId id = 0; id < lists_.size(); ++id) {
      // Backwards, since the last friend moves into a gap.
      for (std::size_t slot = lists_.degree(id), skip = 0;
           (skip = 1 + dice_.Misses(kLapse)) <= slot;) {
        slot -= skip;
        if (lists_[id][slot].id < id) Untie(id, static_cast<Slot>(slot));
      }
    }
  }

  FriendLists Take() && { return std::move(lists_); }

 private:
  void MeetStranger(ProfileId id) {
    if (lists_.degree(id) + 1 >= lists_.size()) return;
    ProfileId other = id;
    while (other == id || lists_.Find(id, other) != kNoSlot) other = dice_.Below(lists_.size());
    Tie(id, other);
  }

  // In proportion to weight.
  Slot Draw(ProfileId id, Slot except) {
    const std::vector<std::uint64_t>& weights = weights_[id];
    const std::uint64_t total =
        std::reduce(weights.begin(), weights.end()) - (except == kNoSlot ? 0 : weights[except]);
    auto left = static_cast<std::uint64_t>(dice_.Uniform() * static_cast<double>(total));
    for (Slot slot = 0; slot < weights.size(); ++slot) {
      if (slot == except) continue;
      if (left < weights[slot]) return slot;
      left -= weights[slot];
    }
    return kNoSlot;
  }

  void Strengthen(ProfileId id, Slot slot) {
    ++weights_[id][slot];
    ++weights_[lists_[id][slot].id][lists_[id][slot].back];
  }
  void Tie(ProfileId a, ProfileId b) {
    lists_.Add(a, b);
    for (const ProfileId end : {a, b}) weights_[end].push_back(1);
  }
  void Untie(ProfileId id, Slot slot) {
    for (const auto [end, place] : {Friend{id, slot}, lists_[id][slot]}) {
      weights_[end][place] = weights_[end].back();
      weights_[end].pop_back();
    }
    lists_.Remove(id, slot);
  }

  Dice dice_;
  FriendLists lists_;
  std::vector<std::vector<std::uint64_t>> weights_;  // by slot
};

}  // namespace

absl::StatusOr<FriendLists> ErdosRenyi(ProfileId people, std::uint32_t degree, std::uint64_t seed) {
  KITH_RETURN_IF_ERROR(CheckSize(people, degree));
  Dice dice(seed);
  FriendLists lists;
  lists.Resize(people);
  const double chance = degree / std::max(people - 1.0, 1.0);
  for (ProfileId b = 0; b < people; ++b) {
    for (std::size_t a = dice.Misses(chance); a < b; a += 1 + dice.Misses(chance))
      lists.Add(static_cast<ProfileId>(a), b);
  }
  return lists;
}

absl::StatusOr<FriendLists> RandomRegular(ProfileId people, std::uint32_t degree,
                                          std::uint64_t seed) {
  KITH_RETURN_IF_ERROR(CheckSize(people, degree));
  if (people % 2 == 1 && degree % 2 == 1) return WrongCall("--people or --degree must be even");
  // Stubs get stuck in a dense graph, so that is drawn as the pairs that are not tied.
  const bool dense = 2 * degree >= people;
  Dice dice(seed);
  std::optional<absl::flat_hash_set<std::uint64_t>> drawn;
  while (!drawn) drawn = PairStubs(people, dense ? people - 1 - degree : degree, dice);
  FriendLists lists;
  lists.Resize(people);
  for (ProfileId b = 0; dense && b < people; ++b) {
    for (ProfileId a = 0; a < b; ++a) {
      if (!drawn->contains(PairKey(a, b))) lists.Add(a, b);
    }
  }
  if (dense) return lists;
  std::vector<std::uint64_t> pairs(drawn->begin(), drawn->end());
  std::ranges::sort(pairs);
  for (const std::uint64_t pair : pairs) lists.Add(FirstOf(pair), SecondOf(pair));
  return lists;
}

FriendLists WeightedSocialNetwork(ProfileId people, std::uint32_t steps, std::uint64_t seed) {
  WeightedNetwork network(people, seed);
  for (std::uint32_t step = 0; step < steps; ++step) network.Step();
  return std::move(network).Take();
}

}  // namespace kith
