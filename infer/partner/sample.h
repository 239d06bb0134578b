// A copy of all that fitting a partner model reads, so that it can run away from the events.
#pragma once

#include <deque>
#include <tuple>
#include <vector>

#include "infer/partner/ego.h"
#include "state/lists_copy.h"

namespace kith {

// The same for both members, and for any numbering of the profiles. A single person's partner is
// empty.
std::uint64_t HashOfCouple(std::string_view id, std::string_view partner);

struct PartnerSample final : People {
  struct Person {
    std::uint64_t hash;  // of the id
    std::uint64_t couple;
    Standing standing;
    bool rankable;
  };

  static PartnerSample Of(const State& state);

  // For a label that the state was not told. `partner` may be kSomeoneErased, for one who is not in
  // the graph.
  void Label(ProfileId id, v1::RelationshipStatus status, ProfileId partner, std::uint64_t couple);

  Prospect ProspectOf(ProfileId ego, ProfileId other) const override;
  bool Precedes(ProfileId a, ProfileId b) const override { return people[a].hash < people[b].hash; }

  FriendLists lists;
  std::vector<std::uint8_t> size_classes;
  std::vector<Person> people;
  absl::flat_hash_map<ProfileId, std::vector<Traffic>> traffic;
  // Whether the engine that will use the model knows these declarations. Its verdicts are then
  // about those who have declared nothing, and pass over friends who are taken.
  bool declared_to_engine = true;
};

// Makes one a slice at a time, while the state goes on changing.
class PartnerSampling {
 public:
  explicit PartnerSampling(const State& state);

  // Call it right after a step. True once it has read everyone.
  bool Continue(const Slice& slice);
  // On any thread.
  PartnerSample Finish() &&;

 private:
  const State* state_;
  ListsCopy lists_;
  PartnerSample sample_;
  std::deque<std::tuple<ProfileId, ProfileId, Traffic>> traffic_;  // by ego, with the friend
};

}  // namespace kith
