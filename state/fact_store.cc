#include "state/fact_store.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/log.h"
#include "base/sort.h"
#include "state/stored_profile.h"

namespace kith {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr char kHeader = 'a', kCorrection = 'c', kEnd = 'd', kErased = 'e', kFriendship = 'f',
               kInteraction = 'i', kProfile = 'p', kLifetimeCount = 't';
constexpr char kWeightFollows = '\xff';  // which no UTF-8 holds

// A few fixed-width fields, one after another.
class Packed {
 public:
  template <class... Fields>
  explicit Packed(const Fields&... fields) {
    ((std::memcpy(&bytes_[size_], &fields, sizeof fields), size_ += sizeof fields), ...);
  }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 40> bytes_{};
  std::size_t size_ = 0;
};

// Takes fields off the front of `bytes`. False if it is too short.
template <class... Fields>
bool Unpack(std::string_view& bytes, Fields&... fields) {
  if (bytes.size() < (sizeof fields + ...)) return false;
  ((std::memcpy(static_cast<void*>(&fields), bytes.data(), sizeof fields),
    bytes.remove_prefix(sizeof fields)),
   ...);
  return true;
}

std::string Encode(const Interaction& interaction) {
  std::string value(Packed(interaction.from, interaction.to).view());
  value += interaction.kind;
  if (interaction.weight != 1) value += Packed(kWeightFollows, interaction.weight).view();
  return value;
}

bool Decode(std::string_view value, Interaction& interaction) {
  if (!Unpack(value, interaction.from, interaction.to)) return false;
  interaction.kind = value.substr(0, value.find(kWeightFollows));
  value.remove_prefix(interaction.kind.size());
  char mark = 0;
  return value.empty() || Unpack(value, mark, interaction.weight);
}

Packed Encode(const FriendshipFact& fact) {
  return Packed(fact.time, 2 * fact.stamp().position + (fact.present ? 1 : 0));
}
Packed KeyOf(const ScheduledEnd& end) {
  return Packed(kEnd, end.due, end.stamp, end.id, end.other, end.kind, end.allowed);
}
Packed Encode(const CorrectionFact& fact) { return Packed(fact.stamp, fact.correction); }
Packed Encode(const LifetimeCount& lifetime) {
  return Packed(lifetime.interactions, lifetime.first, lifetime.weight, lifetime.weighed_at);
}

// Each once, and in the order of their keys, which spares RocksDB's own sort its cache misses.
template <class Fact>
void PutPairs(char kind, std::vector<std::uint64_t>& pairs, const PairMap<Fact>& facts,
              Disk::Put put) {
  constexpr std::size_t kLookAhead = 16;
  SortNumbers(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (i + kLookAhead < pairs.size()) facts.Prefetch(pairs[i + kLookAhead]);
    const Packed key(kind, std::byteswap(pairs[i]));
    if (const Fact* const found = facts.Find(pairs[i])) {
      put(key.view(), Encode(*found).view());
    } else {
      put(key.view(), std::nullopt);
    }
  }
}

absl::Status Damaged(std::string_view how) {
  return Failure("the state folder is damaged: {}. Restore a backup, or start with an empty folder",
                 how);
}

}  // namespace

FactStore::FactStore(Disk& disk, Facts& facts)
    : disk_(disk), facts_(facts), journal_(facts.journal_.emplace()) {}

absl::StatusOr<v1::StoreHeader> FactStore::Load() {
  v1::StoreHeader header;
  KITH_RETURN_IF_ERROR(disk_.Scan(
      [&](std::string_view key, std::string_view value) { return LoadEntry(key, value, header); }));
  if (header.profiles() != facts_.names_.size() || header.erased() != facts_.names_.erased() ||
      header.friendships() != facts_.friendships_.size() ||
      header.corrections() != facts_.corrections_.size() ||
      header.lifetime_counts() != facts_.interactions_.lifetime_counts().size()) {
    return Damaged("records are missing");
  }
  std::erase_if(facts_.changes_.friendships, [&](const FriendshipChange& change) {
    return !facts_.names_.Exists(change.a) || !facts_.names_.Exists(change.b);
  });
  if (header.version() == 1) {  // which kept no count beyond its log
    for (const auto& [stamp, interaction] : facts_.interactions_.log()) {
      facts_.Count(interaction, stamp.time);
    }
  }
  if (header.has_now()) facts_.latest_ = FromNanos(header.now());
  if (std::max(newest_, facts_.now()) > facts_.today_ + kMaxClockLead) RepairClock();
  for (ProfileId id = 0; id < facts_.names_.size(); ++id) IndexProfile(id);
  facts_.next_sweep_ = facts_.now() + std::chrono::hours(1);
  purge_due_ = header.purge_due();
  if (header.version() > 0) facts_.Flush();
  return header;
}

void FactStore::IndexProfile(ProfileId id) {
  const Profile& profile = facts_.profile(id);
  for (const RowHistory& rows : profile.rows) {
    for (const RowHistory::Deletion& deletion : rows.deletions)
      facts_.deletions_.emplace(deletion.time, id);
  }
  if (facts_.names_.Exists(id) && !profile.erased_at) return;
  facts_.interactions_.Hide(id, facts_.changes_.contacts);
  if (!profile.erased_at) return;
  facts_.unswept_.insert(id);
  if (!facts_.names_.Exists(id)) return;
  // What it had before its erasure may not have been swept yet.
  facts_.returned_[id] = *profile.erased_at;
  facts_.returning_.Insert(id);
}

// A fact from the future would outrank all that follow, and age everyone. Such facts become as new
// as the newest of the others.
void FactStore::RepairClock() {
  const Time limit = facts_.today_ + kMaxClockLead;
  const auto visit = [&](auto see) {
    for (const auto& entry : facts_.friendships_.entries()) {
      if (see(facts_.friendships_[entry.first].time)) journal_.friendships.push_back(entry.first);
    }
    for (ProfileId id = 0; id < facts_.profiles_.size(); ++id) {
      Profile* const profile = facts_.profiles_[id].get();
      if (!profile) continue;
      for (Stamp* stamp :
           {&profile->attributes_stamp, &profile->replaced_stamp, &profile->age_replaced_stamp,
            &profile->consent_stamp, &profile->relationship_stamp, &profile->household_stamp}) {
        if (see(stamp->time)) journal_.profiles.Insert(id);
      }
    }
  };
  facts_.interactions_.DropIf(
      [&](Stamp stamp, const Interaction&) { return stamp.time > limit; }, facts_.changes_.contacts,
      [&](Stamp stamp) { facts_.ForgetInteraction(stamp); }, {.time = limit});
  const Interactions::Log& log = facts_.interactions_.log();
  Time newest = log.empty() ? kEarliestTime : log.rbegin()->first.time;
  visit([&](Time time) {
    if (time <= limit) newest = std::max(newest, time);
    return false;
  });
  visit([&](Time& time) { return time > limit && (time = newest, true); });
  if (facts_.latest_ > limit)
    facts_.latest_ = newest > kEarliestTime ? std::optional(newest) : std::nullopt;
  Warn(
      "the state folder held times in the future, which now count as {}. An empty folder has all "
      "the input read again, without those",
      FormatTime(newest));
}

absl::Status FactStore::LoadEntry(std::string_view key, std::string_view value,
                                  v1::StoreHeader& header) {
  char kind = 0;
  Unpack(key, kind);
  if (kind == kHeader) {
    if (!header.ParseFromArray(value.data(), static_cast<int>(value.size()))) {
      return Damaged("its header does not parse");
    }
    if (header.version() > kStoreVersion) {
      return Failure("the state folder has format {}, from a newer Kith; this one reads up to {}",
                     header.version(), kStoreVersion);
    }
    return absl::OkStatus();
  }
  if (header.version() == 0) return Damaged("it has no header");

  ErasureHash hash;
  std::uint64_t pair = 0;
  std::uint64_t time = 0;
  std::uint64_t position = 0;
  ProfileId id = 0;
  CorrectionFact correction;
  ScheduledEnd end{};
  Interaction interaction{};
  LifetimeCount lifetime;
  if (kind == kErased && Unpack(key, hash)) {
    facts_.names_.RestoreBar(hash, Unpack(value, id) ? id : kNobody);
  } else if (kind == kEnd &&
             Unpack(key, end.due, end.stamp, end.id, end.other, end.kind, end.allowed)) {
    facts_.ends_.insert(end);
  } else if (kind == kFriendship && Unpack(key, pair) && Unpack(value, time, position)) {
    const Stamp stamp{FromNanos(static_cast<std::int64_t>(time)), position / 2};
    const bool present = position % 2 == 1;
    pair = std::byteswap(pair);
    newest_ = std::max(newest_, stamp.time);
    if (facts_.friendships_.empty()) facts_.friendships_.Reserve(header.friendships());
    facts_.friendships_[pair] = {stamp, present};
    if (present) facts_.changes_.friendships.push_back({FirstOf(pair), SecondOf(pair), 1});
  } else if (kind == kInteraction && Unpack(key, time, position) && Decode(value, interaction)) {
    const Stamp stamp{FromNanos(static_cast<std::int64_t>(std::byteswap(time))),
                      std::byteswap(position)};
    facts_.interactions_.Add(stamp, interaction, facts_.changes_.contacts);
  } else if (kind == kCorrection && Unpack(key, pair) &&
             Unpack(value, correction.stamp, correction.correction)) {
    facts_.corrections_[std::byteswap(pair)] = correction;
  } else if (kind == kLifetimeCount && Unpack(key, pair) &&
             Unpack(value, lifetime.interactions, lifetime.first, lifetime.weight,
                    lifetime.weighed_at)) {
    facts_.interactions_.SetLifetimeCount(std::byteswap(pair), lifetime, facts_.changes_.contacts);
  } else if (kind != kProfile || !Unpack(key, id) || !LoadProfile(std::byteswap(id), value)) {
    return Damaged("a record does not parse");
  }
  return absl::OkStatus();
}

bool FactStore::LoadProfile(ProfileId id, std::string_view value) {
  v1::StoredProfile stored;
  if (id != facts_.names_.size() ||
      !stored.ParseFromArray(value.data(), static_cast<int>(value.size()))) {
    return false;
  }
  facts_.names_.Restore(stored.id());
  facts_.changes_.profiles.Insert(id);
  if (stored.has_attributes_stamp()) {
    facts_.profiles_.resize(id + 1);
    const Profile& profile =
        *(facts_.profiles_[id] = std::make_unique<Profile>(FromStored(stored, facts_.today_)));
    facts_.has_birth_dates_ |= profile.age.born.has_value();
    newest_ = std::max({newest_, profile.attributes_stamp.time, profile.consent_stamp.time,
                        profile.relationship_stamp.time, profile.household_stamp.time});
  }
  return true;
}

absl::Status FactStore::Save(v1::StoreHeader header, bool sync) {
  facts_.FlushFriendships();
  facts_.ExpireInteractions();
  purge_due_ = purge_due();
  erased_meanwhile_ |= !journal_.erasures.empty();
  header.set_version(kStoreVersion);
  if (facts_.latest_) header.set_now(Nanos(*facts_.latest_));
  header.set_purge_due(purge_due_);
  header.set_profiles(facts_.names_.size());
  header.set_friendships(facts_.friendships_.size());
  header.set_corrections(facts_.corrections_.size());
  header.set_lifetime_counts(facts_.interactions_.lifetime_counts().size());
  header.set_erased(facts_.names_.erased());

  const auto fill = [&](Disk::Put put) {
    put(Packed(kHeader).view(), header.SerializeAsString());
    for (const ErasureHash& hash : journal_.erasures) {
      const std::optional<ProfileId> bar = facts_.names_.BarOf(hash);
      const Packed number = bar == kNobody ? Packed() : Packed(bar.value_or(0));
      put(Packed(kErased, hash).view(), bar ? std::optional(number.view()) : std::nullopt);
    }
    for (const ScheduledEnd& end : journal_.ends) {
      put(KeyOf(end).view(), facts_.ends_.contains(end) ? std::optional("") : std::nullopt);
    }
    PutPairs(kCorrection, journal_.corrections, facts_.corrections_, put);
    PutPairs(kFriendship, journal_.friendships, facts_.friendships_, put);
    for (const auto& [stamp, interaction] : journal_.interactions) {
      const Packed key(kInteraction, std::byteswap(static_cast<std::uint64_t>(Nanos(stamp.time))),
                       std::byteswap(stamp.position));
      if (interaction) {
        put(key.view(), Encode(*interaction));
      } else {
        put(key.view(), std::nullopt);
      }
    }
    for (const ProfileId id : journal_.profiles) {
      const Profile* profile = id < facts_.profiles_.size() ? facts_.profiles_[id].get() : nullptr;
      put(Packed(kProfile, std::byteswap(id)).view(),
          ToStored(facts_.names_[id], profile).SerializeAsString());
    }
    PutPairs(kLifetimeCount, journal_.lifetime_counts, facts_.interactions_.lifetime_counts(), put);
  };
  KITH_RETURN_IF_ERROR(disk_.Write(fill, sync));
  journal_.Clear();
  return absl::OkStatus();
}

absl::Status FactStore::ContinuePurge(Header header, const Slice& slice) {
  if (disk_.Writing() || disk_.Purging()) return absl::OkStatus();
  switch (purge_) {
    case Stage::kNone:
      KITH_RETURN_IF_ERROR(Save(header(), false));
      erased_meanwhile_ = false;
      sweeps_before_ = facts_.sweeps_;
      purge_ = Stage::kSweeping;
      break;
    case Stage::kSweeping:
      if (facts_.sweeps_ == sweeps_before_ && !facts_.SweepErased(slice)) break;
      KITH_RETURN_IF_ERROR(Save(header(), true));
      disk_.Purge(kProfile);
      purge_ = Stage::kRewriting;
      break;
    case Stage::kRewriting:
      KITH_RETURN_IF_ERROR(disk_.Wait());
      purge_due_ = erased_meanwhile_;
      purge_ = Stage::kNone;
      return Save(header(), false);
  }
  return absl::OkStatus();
}

absl::Status FactStore::Purge(const v1::StoreHeader& header) {
  facts_.sweep_.reset();
  purge_ = Stage::kNone;
  do {
    KITH_RETURN_IF_ERROR(disk_.Wait());
    KITH_RETURN_IF_ERROR(ContinuePurge([&] { return header; }, Slice()));
  } while (purging());
  return absl::OkStatus();
}

}  // namespace kith
