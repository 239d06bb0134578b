// The facts: what the events say, the newest winning. They do not depend on the order of arrival,
// and applying an event twice changes nothing.
//
// A deletion takes the id off its number, and leaves the number under the id's hash. Later facts
// gather there unseen, and count again if the id returns.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "state/erasure_sweep.h"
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

// What a row has said will be withdrawn on a later date, unless a newer row comes first.
struct ScheduledEnd {
  Time due;
  Stamp stamp;
  ProfileId id, other;
  Event::Kind kind;
  bool allowed;

  auto operator<=>(const ScheduledEnd&) const = default;
};

// What must be known of a profile before it is named.
struct Awaited {
  bool age = false, consent = false;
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
  ProfileSet parted;        // those of them for whom AreNotHousemates() has changed
  ProfileSet contacts;      // their counts of interactions have changed
  std::vector<Erasure> erasures;  // some may have returned since
  ProfileSet returns;             // their ids were barred, and no longer are
  Origins origins = 0;

  void Clear();
};

// What the store has yet to be told. An empty interaction is one that is gone.
struct Journal {
  ProfileSet profiles;
  std::vector<std::uint64_t> friendships, corrections, lifetime_counts;  // pairs, with repeats
  std::vector<std::pair<Stamp, std::optional<Interaction>>> interactions;
  std::vector<ErasureHash> erasures;  // and returns
  std::vector<ScheduledEnd> ends;

  std::size_t size() const;
  void Clear();
};

class Facts {
 public:
  // Whether every partition has been read past that time of the source, by the hold, or has rested
  // for the hold since the wall clock said `read_at`.
  using IsPast = absl::FunctionRef<bool(Time time, Time read_at)>;

  // With `opt_in`, a profile is withheld until it consents. `today` is the wall clock.
  Facts(bool opt_in, Time today) : awaited_{.consent = opt_in}, today_(today) {}

  void Apply(const Event& event);
  // Brings changes() up to date with the events applied so far, and with the date.
  void Flush();
  void SetToday(Time today) { today_ = today; }
  void SetErasureKey(std::string_view key) { names_.SetErasureKey(key); }

  // Withholds each profile until these have been read. Call it first.
  void Await(Awaited awaited);
  // While the input is current, facts about barred ids expire, and a new id that comes without its
  // profile is withheld until that arrives, for `wait` at most.
  void SetLive(bool live, Duration wait = {});

  // Applies an event from a row of a mapped topic. A delete only hides its profile, and a scheduled
  // end only waits, until Settle() finds that no other row can undo it.
  void ApplyRow(const Event& event, std::uint64_t table, Duration hold, Time read_at);
  void Settle(IsPast is_past);
  // A whole snapshot of that topic began at `time`: ends the friendships, and hides the profiles,
  // that it has not repeated.
  void EndAllBefore(Time time, Origin topic, std::uint64_t table);

  // They gather until the caller clears them.
  FactChanges& changes() { return changes_; }
  const FactChanges& changes() const { return changes_; }

  const Names& names() const { return names_; }
  const Profile& profile(ProfileId id) const;
  // By PairKey(), as of the last Flush(). Some may be of an erased profile.
  const PairMap<FriendshipFact>& friendships() const { return friendships_; }
  // The same, with those that are withdrawn.
  const PairMap<CorrectionFact>& corrections() const { return corrections_; }
  bool AreNotPartners(ProfileId a, ProfileId b) const { return CorrectionOf(a, b).not_partners; }
  bool AreNotHousemates(ProfileId a, ProfileId b) const {
    return CorrectionOf(a, b).not_housemates;
  }
  const Interactions& interactions() const { return interactions_; }
  Interactions& mutable_interactions() { return interactions_; }
  // The greatest explicit event time, or today's date until there is one.
  Time now() const;
  std::uint64_t self_friendships() const { return self_friendships_; }

  // How often an event has named a barred id.
  std::uint64_t barred_mentions() const { return barred_mentions_; }
  // Whether facts that wait for a barred id may have expired.
  bool sweep_due() const { return live_ && !unswept_.empty() && now() >= next_sweep_; }

  // Whether verdicts may be about, or name, the profile: it exists, is neither hidden nor awaited,
  // and has not opted out.
  bool Consents(ProfileId id) const;
  // True too if its age cannot be read.
  bool IsMinor(ProfileId id) const { return Age(id).value_or(kAdultAge) < kAdultAge; }
  std::optional<int> Age(ProfileId id) const { return profile(id).age.At(std::min(now(), today_)); }

 private:
  friend class ErasureSweep;
  friend class FactStore;

  struct PendingFriendship {
    std::uint64_t pair;
    FriendshipFact fact;
    bool seen;  // neither id is barred
  };
  struct Standing {
    bool consents = false, adult = false;
  };

  Correction CorrectionOf(ProfileId a, ProfileId b) const {
    const CorrectionFact* found = corrections_.empty() ? nullptr : corrections_.Find(PairKey(a, b));
    return found ? found->correction : Correction();
  }
  // The number under which a fact of that time is kept; kNobody if it is void.
  ProfileId Mention(std::string_view name, Time time);
  ProfileId MentionBarred(std::string_view name, Time time);
  Profile& Edit(ProfileId id);
  void ApplyPair(const Event& event);
  void ApplyFriendship(std::uint64_t pair, const Event& event, bool seen);
  void ApplyInteraction(ProfileId from, ProfileId to, const Event& event);
  void ApplyCorrection(std::uint64_t pair, const Event& event);
  void Count(const Interaction& interaction, Time time);
  void SetLifetimeCount(std::uint64_t pair, const LifetimeCount& lifetime);
  void ApplyAttributes(ProfileId id, const Event& event);
  void ApplyRelationship(ProfileId id, const Event& event);
  void FlushFriendships();
  void FollowClock();
  void ExpireInteractions();
  void ForgetInteraction(Stamp stamp);
  void ReviewStandings();

  // In erasure.cc.
  void Erase(std::string_view name, Time time);
  void EraseUpTo(ProfileId id, Time time);
  void NoteCreation(const Event& event);
  void Return(ProfileId id, std::string_view name);
  void FlushReturns();
  // Starts a sweep unless one is under way, and goes on with it. True once it is over.
  bool SweepErased(const Slice& slice);
  void NoteUnswept(ProfileId id);
  std::optional<Time> VoidUpTo(ProfileId id) const;

  // In rows.cc.
  RowHistory& RowsOf(ProfileId id, std::uint64_t table);
  // Whether the profile still has a deletion from that time on.
  bool SettleDeletions(ProfileId id, Time from, IsPast is_past);

  Awaited awaited_;
  Time today_;
  std::optional<Time> latest_;
  std::optional<Time> ages_checked_at_;
  Names names_;
  std::vector<std::unique_ptr<Profile>> profiles_;  // null for one that was only mentioned
  PairMap<FriendshipFact> friendships_;
  std::vector<PendingFriendship> pending_;  // looked up together, to overlap the cache misses
  PairMap<CorrectionFact> corrections_;
  Interactions interactions_;
  bool has_birth_dates_ = false;
  std::uint64_t self_friendships_ = 0, barred_mentions_ = 0;

  std::vector<Standing> standings_;  // as of the last Flush()
  ProfileSet unreviewed_;            // theirs may have changed since
  bool live_ = false;
  Duration wait_{};
  absl::flat_hash_set<ProfileId> waiting_;
  std::deque<std::pair<Time, ProfileId>> wait_ends_;

  absl::flat_hash_map<ProfileId, Time> returned_;  // up to when their facts are void
  ProfileSet returning_;                           // since the last Flush()
  absl::flat_hash_set<ProfileId> unswept_;         // barred, and maybe with facts
  Time next_sweep_ = Time::max();
  std::optional<ErasureSweep> sweep_;
  std::uint64_t sweeps_ = 0;  // that are over

  absl::btree_set<std::pair<Time, ProfileId>> deletions_;  // some of which may have been undone
  absl::btree_set<ScheduledEnd> ends_;
  Time rows_settled_ = Time::min();  // no delete from before this is expected any more

  FactChanges changes_;
  std::optional<Journal> journal_;  // kept only for a store
};

}  // namespace kith
