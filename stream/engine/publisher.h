// A publisher keeps one verdict topic in step with the state. It remembers what the topic says,
// learns which profiles may have moved, and emits only what differs.
#pragma once

#include <deque>
#include <limits>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/slice.h"
#include "kith/v1/outputs.pb.h"
#include "state/state.h"
#include "stream/engine/dirty_queue.h"
#include "stream/engine/options.h"
#include "stream/engine/output.h"
#include "stream/engine/waits.h"

namespace kith {

// One call's worth of publishing.
struct Round {
  Time clock{};          // the wall clock, for holds
  bool announce = true;  // whether differences are news, and so have change records
  bool verdicts = true;  // whether anybody wants the verdict records themselves
  // Each publisher stops after this many profiles or records, but never inside a household.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  Slice slice{};       // each publisher gets one as long
  bool sweeps = true;  // whether it also judges those whom only a new model has dirtied
};

// The waits on the progress topic, by key.
using WaitRecords = absl::flat_hash_map<std::string, v1::Wait>;

class Publisher {
 public:
  Publisher(Topic topic, const State& state, const EngineOptions& options)
      : Publisher(topic, state, options, options.hold) {}
  Publisher(Topic topic, const State& state, const EngineOptions& options, Duration longest_wait)
      : topic_(topic), state_(state), options_(options), waits_(longest_wait) {}
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  virtual ~Publisher() = default;

  // Takes in a record that an earlier run left on the topic, with its wait if it has one.
  void Remember(std::string key, const Message& value, const WaitRecords& waits);
  // Makes these profiles dirty after a restart, each with the likeliest cause of a difference.
  void Recheck(std::span<const ProfileId> ids, absl::FunctionRef<Cause(ProfileId)> cause_of,
               Time clock);

  void Notice(const StepChanges& changes, Time clock);
  void Publish(const Round& round, std::vector<Output>& outputs);

  // Whether Publish() would find anything to look at, a sweep aside.
  bool HasNews(Time clock) const;
  bool sweeping() const { return dirty_.sweeping(); }
  bool rechecking() const { return !orphans_.empty() || dirty_.popped() < recheck_until_; }
  const DirtyQueue& queue() const { return dirty_; }
  // How many keys have a value on the topic.
  std::uint64_t live_keys() const { return live_keys_; }

 protected:
  // A verdict is published again when its probability has moved this far.
  static constexpr double kProbabilityStep = 0.05;

  // False if the record is not about anybody whom this publisher judges.
  virtual bool Restore(const Message& value) = 0;
  // Dirties the profiles that the step may have moved, and makes room for new ones.
  virtual void Mark(const StepChanges& changes, Cause cause) = 0;
  virtual void Judge(ProfileId id, DirtyMark mark) = 0;
  // Lets a publisher prepare in bulk for the profiles about to be judged.
  virtual void Prepare(std::span<const ProfileId> /*ids*/) {}
  virtual bool Handles(ProfileId id) const { return state_.Owns(id); }
  virtual bool Ready() const { return true; }
  // The time by which waits are counted.
  virtual Time WaitClock(Time wall_clock) const { return wall_clock; }
  // Everyone has been judged under the new model, so the old can go.
  virtual void EndSweep() {}

  void Dirty(ProfileId id, Cause cause) {
    if (Handles(id)) dirty_.Push(id, cause);
  }
  void DirtyFriends(ProfileId id, Cause cause);
  // Has everyone judged under a new model, behind news.
  void StartSweep() { dirty_.Sweep(state_.names().size()); }
  // The number of a profile that a record names: kNobody for no name, or kSomeoneErased.
  ProfileId NumberOf(const std::string& name) const;
  // Empty for nobody. An erased profile keeps its name here until its records are gone.
  const std::string& NameOf(ProfileId id) const;

  // These are for use within Judge(). Put() and Announce() return the message to fill in, or null
  // if the round does not want it.
  template <class Value>
  Value* Put(const std::string& key, bool replaces) {
    live_keys_ += replaces ? 0 : 1;
    return round_.verdicts ? Emit<Value>(topic_, key) : nullptr;
  }
  void Withdraw(const std::string& key);
  v1::Change* Announce(ProfileId id, v1::Change::Kind kind, Cause cause);
  // Whether a loss must wait, starting the wait if need be. A database that erases a person may
  // delete their friendships first. So that this never looks like a break-up, a loss that follows
  // removals waits for the erasure to arrive. A new model starts no wait, but cuts none short.
  bool MustHold(ProfileId id, Cause cause);

  const State& state() const { return state_; }
  const Facts& facts() const { return state_.facts(); }
  bool announces() const { return round_.announce; }
  double margin() const { return options_.margin; }
  DirtyQueue& dirty() { return dirty_; }
  Waits& waits() { return waits_; }

 private:
  std::size_t NextBatchSize() const;
  void JudgeBatch(absl::FunctionRef<std::size_t()> room, std::size_t& judged);
  void ArmHold(ProfileId id, Time clock);
  std::string WaitKey(std::string_view name) const;

  template <class Value>
  Value* Emit(Topic topic, const std::string& key) {
    auto value = std::make_unique<Value>();
    Value* const filled = value.get();
    outputs_->push_back({topic, key, std::move(value)});
    return filled;
  }

  Topic topic_;
  const State& state_;
  const EngineOptions& options_;
  DirtyQueue dirty_;
  BatchSize batch_size_{1, 32, 2048};
  Waits waits_;
  std::vector<Time> hold_armed_until_;  // since a removal touched the profile
  std::uint64_t live_keys_ = 0, recheck_until_ = 0;
  std::vector<std::string> orphans_;  // keys that need a tombstone and nothing else
  absl::flat_hash_map<ProfileId, std::string> departed_;
  std::deque<std::pair<std::uint64_t, ProfileId>> departures_;  // when each name can go
  Round round_;
  std::vector<Output>* outputs_ = nullptr;
};

// For a topic that is switched off. What it still holds could name a profile that is erased later,
// so all of it is withdrawn.
class NullPublisher final : public Publisher {
 public:
  using Publisher::Publisher;

 private:
  bool Restore(const Message& /*value*/) override { return false; }
  void Mark(const StepChanges& /*changes*/, Cause /*cause*/) override {}
  void Judge(ProfileId /*id*/, DirtyMark /*mark*/) override {}
  bool Handles(ProfileId /*id*/) const override { return false; }
};

}  // namespace kith
