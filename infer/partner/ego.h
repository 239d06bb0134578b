// All that ranking one person's friends may read. It comes from the live state or from a sample of
// it, and holds no attribute.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kith/v1/events.pb.h"
#include "state/state.h"

namespace kith {

// The interactions with one friend.
struct Traffic {
  Slot slot;
  std::uint64_t ever = 0;
  std::uint32_t lately = 0;              // in 30 days
  std::uint32_t sent = 0, received = 0;  // in 90, as are these
  std::array<std::uint32_t, kInteractionKinds.size()> by_kind{};
};

// For the friends that have any, by slot.
std::vector<Traffic> TrafficOf(const State& state, ProfileId ego);

// Whether a verdict may name a friend.
enum class Prospect : std::uint8_t {
  kOpen,
  kRuledOut,  // by a declaration, so the next friend takes their place
  kWithheld,  // by a privacy rule, so nobody does
};

// What a person has declared, and whether Kith may speak of them.
struct Standing {
  static Standing Of(const Facts& facts, ProfileId id);

  Prospect ProspectFor(ProfileId ego) const {
    if (!nameable) return Prospect::kWithheld;
    const bool taken = status == v1::single || (partner != kNobody && partner != ego);
    return taken ? Prospect::kRuledOut : Prospect::kOpen;
  }

  bool nameable = false;
  v1::RelationshipStatus status = v1::unknown;
  ProfileId partner = kNobody;
};

class People {
 public:
  virtual Prospect ProspectOf(ProfileId ego, ProfileId other) const = 0;
  // An order that does not depend on how profiles are numbered. It settles ties.
  virtual bool Precedes(ProfileId a, ProfileId b) const = 0;

 protected:
  ~People() = default;
};

struct Ego {
  // Whether slot `a` ranks above `b`: by score, then by embeddedness, then by id.
  bool Prefers(std::span<const float> scores, Slot a, Slot b) const {
    if (scores[a] != scores[b]) return scores[a] > scores[b];
    const std::uint32_t common = circle.counts()[a].embeddedness;
    const std::uint32_t rival = circle.counts()[b].embeddedness;
    return common != rival ? common > rival : people.Precedes(friends[a].id, friends[b].id);
  }
  // Fills `best` with the top slots in order, and returns those that it filled. It skips any that
  // score minus infinity.
  std::span<Slot> Top(std::span<const float> scores, std::span<Slot> best) const;

  ProfileId id;
  std::span<const Friend> friends;
  const Circle& circle;  // with its rows
  std::span<const Traffic> traffic;
  std::span<const std::uint8_t> size_classes;  // of everyone
  const People& people;
};

}  // namespace kith
