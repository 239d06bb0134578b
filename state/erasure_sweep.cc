#include "state/erasure_sweep.h"

#include <algorithm>

#include "state/facts.h"

namespace kith {
namespace {

constexpr std::size_t kEntriesPerLook = 1024;

}  // namespace

bool ErasureSweep::Continue(Facts& facts, const Slice& slice) {
  facts.FlushFriendships();
  while (SweepLog(facts) || SweepPairs(facts) || SweepProfiles(facts)) {
    if (slice.over()) return false;
  }
  Finish(facts);
  return true;
}

void ErasureSweep::NoteErasure(ProfileId id) {
  with_facts_.insert(id);
  erased_meanwhile_.insert(id);
}

void ErasureSweep::NoteInteraction(const Facts& facts, Stamp stamp,
                                   const Interaction& interaction) {
  if (facts.VoidUpTo(interaction.from) || facts.VoidUpTo(interaction.to)) {
    survivors_.emplace(PairKey(interaction.from, interaction.to), stamp);
  }
}

bool ErasureSweep::Keeps(const Facts& facts, std::uint64_t pair, Time time) {
  const std::array ends = {FirstOf(pair), SecondOf(pair)};
  if (time <= facts.VoidUpTo(ends[0]) || time <= facts.VoidUpTo(ends[1])) return false;
  for (const ProfileId id : ends) {
    if (!facts.names_.Exists(id)) with_facts_.insert(id);
  }
  return true;
}

bool ErasureSweep::SweepLog(Facts& facts) {
  if (!next_interaction_) return false;
  const auto is_void = [&](Stamp stamp, const Interaction& interaction) {
    if (!Keeps(facts, PairKey(interaction.from, interaction.to), stamp.time)) return true;
    NoteInteraction(facts, stamp, interaction);
    return false;
  };
  next_interaction_ = facts.interactions_.DropIf(
      is_void, facts.changes_.contacts, [&](Stamp stamp) { facts.ForgetInteraction(stamp); },
      *next_interaction_, kEntriesPerLook);
  return true;
}

bool ErasureSweep::SweepPairs(Facts& facts) {
  if (next_part_ == kPairMapParts) return false;
  const auto stays = [&](std::uint64_t pair, Time time, auto unsaved) {
    if (Keeps(facts, pair, time)) return true;
    if (facts.journal_) (*facts.journal_.*unsaved).push_back(pair);
    return false;
  };
  auto& counts = facts.interactions_.mutable_lifetime_counts();
  for (std::size_t seen = 0; seen < kEntriesPerLook && next_part_ < kPairMapParts; ++next_part_) {
    facts.friendships_.Filter(next_part_, [&](std::uint64_t pair, const FriendshipFact& fact) {
      ++seen;
      return stays(pair, fact.time, &Journal::friendships);
    });
    facts.corrections_.Filter(next_part_, [&](std::uint64_t pair, const CorrectionFact& fact) {
      ++seen;
      return stays(pair, fact.stamp.time, &Journal::corrections);
    });
    counts.Filter(next_part_, [&](std::uint64_t pair, LifetimeCount& count) {
      ++seen;
      return SweepCount(facts, pair, count);
    });
  }
  return true;
}

// A count that began too early is made again from what the log has left. False if that is nothing.
bool ErasureSweep::SweepCount(Facts& facts, std::uint64_t pair, LifetimeCount& count) {
  if (!erased_meanwhile_.empty() &&
      (erased_meanwhile_.contains(FirstOf(pair)) || erased_meanwhile_.contains(SecondOf(pair)))) {
    Keeps(facts, pair, Time::max());  // its survivors are not known, so both ends need the next
    return true;
  }
  const bool spoilt = count.interactions > 0 && !Keeps(facts, pair, count.first);
  const bool outweighed = count.weight > 0 && !Keeps(facts, pair, count.weighed_at);
  if (!spoilt && !outweighed) return true;
  if (facts.journal_) facts.journal_->lifetime_counts.push_back(pair);
  if (outweighed) count = {.interactions = count.interactions, .first = count.first};
  if (spoilt) {
    count = {.weight = count.weight, .weighed_at = count.weighed_at};
    const Interactions::Log& log = facts.interactions_.log();
    for (auto survivor = survivors_.lower_bound({pair, {.time = Time::min()}});
         survivor != survivors_.end() && survivor->first == pair; ++survivor) {
      const auto entry = log.find(survivor->second);
      if (entry != log.end()) facts.Count(entry->second, entry->first.time);
    }
  }
  return count.interactions + count.weight > 0;
}

bool ErasureSweep::SweepProfiles(Facts& facts) {
  const std::size_t end = std::min(facts.profiles_.size(), next_profile_ + kEntriesPerLook);
  if (next_profile_ == end) return false;
  for (ProfileId& id = next_profile_; id < end; ++id) {
    const Profile& known = facts.profile(id);
    if (known.partner < kSomeoneErased &&
        !Keeps(facts, PairKey(known.partner, known.partner), known.relationship_stamp.time)) {
      facts.Edit(id).partner = kSomeoneErased;
      facts.changes_.declarations.Insert(id);
    }
    if (facts.names_.Exists(id) || !facts.unswept_.contains(id) || !facts.profiles_[id]) continue;
    facts.Edit(id).ForgetUpTo(*facts.VoidUpTo(id), facts.today_);
    if (std::max({known.attributes_stamp, known.consent_stamp, known.relationship_stamp,
                  known.household_stamp, known.activity_stamp}) != Stamp()) {
      with_facts_.insert(id);
    }
  }
  return true;
}

void ErasureSweep::Finish(Facts& facts) {
  // Or one that returns before the next step would get these back.
  std::erase_if(facts.changes_.friendships, [&](const FriendshipChange& change) {
    return !facts.names_.Exists(change.a) || !facts.names_.Exists(change.b);
  });
  absl::erase_if(with_facts_, [&](ProfileId id) { return facts.names_.Exists(id); });
  // One that is on its way back needs its own pass, whatever this one has left of it.
  for (const ProfileId id : facts.returning_) {
    if (facts.unswept_.contains(id)) with_facts_.insert(id);
  }
  facts.unswept_ = std::move(with_facts_);
}

}  // namespace kith
