// Keeps the facts on a disk, together with the input positions that they reflect.
//
// Format 2. Numbers in keys are big-endian, and those in values little-endian.
//   'a'                          the StoreHeader
//   'c' profile, profile         a correction: time, position, not partners, not housemates
//   'd' ...                      a ScheduledEnd, field by field as in a value
//   'e' hash                     a barred id: its profile, unless it is barred for good
//   'f' profile, profile         a friendship: time, then twice the position plus one if present
//   'i' time, position           an interaction: from, to, kind, and 0xff and its weight unless 1
//   'p' profile                  a StoredProfile
//   't' profile, profile         a LifetimeCount: interactions, the first's time, weight, and its
//   time
// Format 1 has no 'c', 'd' or 't', and bars every id for good.
// Ids and attributes are in 'p' values alone, so erasure need rewrite only those.
#pragma once

#include "kith/v1/progress.pb.h"
#include "state/disk.h"
#include "state/facts.h"

namespace kith {

inline constexpr std::uint32_t kStoreVersion = 2;

class FactStore {
 public:
  using Header = absl::FunctionRef<v1::StoreHeader()>;

  // Both must outlive the store, and `facts` must be empty.
  FactStore(Disk& disk, Facts& facts);

  // Fills the facts, and returns what they amount to: an empty header for an empty disk.
  absl::StatusOr<v1::StoreHeader> Load();

  // Writes what has changed, with the history and positions of `header`, in one batch.
  absl::Status Save(v1::StoreHeader header, bool sync);

  // Whether the last save is still under way, so that another would have to wait for it.
  bool saving() const { return disk_.Writing(); }
  // Waits for the last save, and any rewriting of the files, and says whether either failed.
  absl::Status Wait() { return disk_.Wait(); }

  // Starts to remove all trace of erased profiles from the facts and the files, or goes on with it.
  // It never waits. Events and saves may come between the calls.
  absl::Status ContinuePurge(Header header, const Slice& slice);
  bool purging() const { return purge_ != Stage::kNone; }
  // Whether that needs this thread, and is not only waiting for the disk.
  bool sweeping() const { return purge_ == Stage::kSweeping; }
  // A whole purge, from the start.
  absl::Status Purge(const v1::StoreHeader& header);

  std::size_t unsaved() const { return journal_.size(); }
  // Whether the files hold, or would on the next save, something that was erased.
  bool purge_due() const { return purge_due_ || !journal_.erasures.empty() || facts_.sweep_due(); }

 private:
  enum class Stage : std::uint8_t { kNone, kSweeping, kRewriting };

  absl::Status LoadEntry(std::string_view key, std::string_view value, v1::StoreHeader& header);
  bool LoadProfile(ProfileId id, std::string_view value);
  void IndexProfile(ProfileId id);
  void RepairClock();

  Disk& disk_;
  Facts& facts_;
  Journal& journal_;
  bool purge_due_ = false;
  Stage purge_ = Stage::kNone;
  std::uint64_t sweeps_before_ = 0;  // a return may finish the sweep for it
  bool erased_meanwhile_ = false;    // too late for the purge under way
  Time newest_ = Time::min();        // of the facts loaded
};

}  // namespace kith
