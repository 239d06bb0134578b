// The facts: what the events say, the newest winning. They do not depend on the order of arrival,
// and applying an event twice changes nothing.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "state/event.h"
#include "state/friend_lists.h"
#include "state/interactions.h"
#include "state/names.h"
#include "state/profile.h"

namespace kith {

// The newest word on a pair. A removal is kept too, so that a late event cannot undo it.
struct FriendshipFact {
  FriendshipFact() = default;
  FriendshipFact(Stamp stamp, bool present)
      : time(stamp.time), position(stamp.position), present(present) {}
  Stamp stamp() const { return {time, position}; }

  Time time = Time::min();
  std::uint64_t position : 63 = 0;
  bool present : 1 = false;
};

// The newest correction of a pair. One that is withdrawn is kept too.
struct CorrectionFact {
  Stamp stamp;
  Correction correction;
};

// Where the events behind something came from, as bits.
using Origins = std::uint8_t;
inline constexpr Origins kFromNews = 1, kFromSnapshot = 2;

// What events have changed.
struct FactChanges {
  struct Erasure {
    ProfileId id;
    std::string name;  // its last use is in the tombstones
  };

  std::vector<FriendshipChange> friendships;  // in order; not those ended by an erasure
  ProfileSet profiles;   // new, or with a new fact of their own other than a relationship
  ProfileSet standings;  // Consents() or their age has changed
  // Those of `standings` who were withheld and no longer are: their consent has returned, they have
  // come of age, their wait for a profile is over, or they were hidden or erased and are back. A
  // verdict that differs for that reason is not news, whether it is about them or names them.
  ProfileSet released;
  ProfileSet declarations;  // their status or partner has changed, or a correction that names them
  ProfileSet contacts;      // their counts of interactions have changed
  std::vector<Erasure> erasures;
  Origins origins = 0;

  void Clear();
};

// What the store has yet to be told. An empty interaction is one that is gone.
struct Journal {
  ProfileSet profiles;
  std::vector<std::uint64_t> friendships, corrections, lifetime_counts;  // pairs, with repeats
  std::vector<std::pair<Stamp, std::optional<Interaction>>> interactions;
  std::vector<ErasureHash> erasures;

  std::size_t size() const;
  void Clear();
};

class Facts {
 public:
  // With `opt_in`, a profile is withheld until it consents. `today` is the clock until an event
  // has a time of its own.
  Facts(bool opt_in, Time today) : opt_in_(opt_in), today_(today) {}

  void Apply(const Event& event);
  // Brings changes() up to date with the events applied so far, and with the date.
  void Flush();
  void SetToday(Time today) { today_ = today; }
  void SetErasureKey(std::string_view key) { names_.SetErasureKey(key); }

  // They gather until the caller clears them.
  FactChanges& changes() { return changes_; }
  const FactChanges& changes() const { return changes_; }

  const Names& names() const { return names_; }
  const Profile& profile(ProfileId id) const;
  // By PairKey(), as of the last Flush(). Some may be of an erased profile.
  const absl::flat_hash_map<std::uint64_t, FriendshipFact>& friendships() const {
    return friendships_;
  }
  // The same, with those that are withdrawn.
  const absl::flat_hash_map<std::uint64_t, CorrectionFact>& corrections() const {
    return corrections_;
  }
  bool AreNotPartners(ProfileId a, ProfileId b) const { return CorrectionOf(a, b).not_partners; }
  bool AreNotHousemates(ProfileId a, ProfileId b) const {
    return CorrectionOf(a, b).not_housemates;
  }
  const Interactions& interactions() const { return interactions_; }
  Interactions& mutable_interactions() { return interactions_; }
  // The greatest explicit event time, or today's date until there is one.
  Time now() const;
  std::uint64_t self_friendships() const { return self_friendships_; }

  // Whether verdicts may be about, or name, the profile: it exists, and has not opted out.
  bool Consents(ProfileId id) const;
  bool IsMinor(ProfileId id) const { return Age(id).value_or(kAdultAge) < kAdultAge; }
  std::optional<int> Age(ProfileId id) const { return profile(id).age.At(now()); }

 private:
  friend class FactStore;

  struct PendingFriendship {
    std::uint64_t pair;
    FriendshipFact fact;
  };

  Correction CorrectionOf(ProfileId a, ProfileId b) const {
    const auto found = corrections_.empty() ? corrections_.end() : corrections_.find(PairKey(a, b));
    return found == corrections_.end() ? Correction() : found->second.correction;
  }
  ProfileId Mention(std::string_view name);
  Profile& Edit(ProfileId id);
  void ApplyPair(const Event& event);
  void ApplyFriendship(std::uint64_t pair, const Event& event);
  void ApplyInteraction(ProfileId from, ProfileId to, const Event& event);
  void ApplyCorrection(std::uint64_t pair, const Event& event);
  void Count(const Interaction& interaction, Time time);
  void SetLifetimeCount(std::uint64_t pair, const LifetimeCount& lifetime);
  void ApplyAttributes(ProfileId id, const Event& event);
  void ApplyRelationship(ProfileId id, const Event& event);
  void Erase(std::string_view name);
  void FlushFriendships();
  void FollowClock();
  void ExpireInteractions();
  void ForgetInteraction(Stamp stamp);
  // Drops the records that hold an erased profile's number. Takes time in proportion to all facts.
  void SweepErased();

  bool opt_in_;
  Time today_;
  std::optional<Time> latest_;
  std::optional<Time> ages_checked_at_;
  Names names_;
  std::vector<std::unique_ptr<Profile>> profiles_;  // null for one that was only mentioned
  absl::flat_hash_map<std::uint64_t, FriendshipFact> friendships_;
  std::vector<PendingFriendship> pending_;  // looked up together, to overlap the cache misses
  absl::flat_hash_map<std::uint64_t, CorrectionFact> corrections_;
  Interactions interactions_;
  bool has_birth_dates_ = false;
  std::uint64_t self_friendships_ = 0;
  FactChanges changes_;
  std::optional<Journal> journal_;  // kept only for a store
};

}  // namespace kith
