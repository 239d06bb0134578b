// A publisher keeps one verdict topic in step with the state. It remembers what the topic says,
// learns which profiles may have moved, and emits only what differs.
#pragma once

#include <deque>
#include <limits>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "kith/v1/outputs.pb.h"
#include "state/state.h"
#include "stream/engine/dirty_queue.h"
#include "stream/engine/holds.h"
#include "stream/engine/options.h"
#include "stream/engine/output.h"

namespace kith {

// One call's worth of publishing.
struct Round {
  Time clock{};          // the wall clock, for holds
  bool announce = true;  // whether differences are news, and so have change records
  bool verdicts = true;  // whether anybody wants the verdict records themselves
  // Each publisher stops after this many profiles or records, but never inside a household.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  // Whether nothing but a database snapshot can explain what a restart finds different.
  bool backfill = false;
};

class Publisher {
 public:
  Publisher(Topic topic, const State& state, const EngineOptions& options)
      : topic_(topic), state_(state), options_(options), holds_(options.hold) {}
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  virtual ~Publisher() = default;

  // Takes in a record that an earlier run left on the topic.
  void Remember(std::string key, const Message& value);
  // Makes these profiles dirty after a restart, when nothing is known of what moved.
  void Recheck(std::span<const ProfileId> ids, Dirt dirt, Time clock);

  void Notice(const StepChanges& changes, Time clock);
  void Publish(const Round& round, std::vector<Output>& outputs);

  // Whether Publish() would find anything to look at.
  bool HasWork(Time clock) const;
  bool rechecking() const { return !orphans_.empty() || dirty_.popped() < recheck_until_; }
  bool has_model_dirt() const { return dirty_.has_model_dirt(); }
  // How many keys have a value on the topic.
  std::uint64_t live_keys() const { return live_keys_; }

 protected:
  // A verdict is published again when its probability has moved this far.
  static constexpr double kProbabilityStep = 0.05;

  // False if the record is not about anybody whom this publisher judges.
  virtual bool Restore(const Message& value) = 0;
  // Dirties the profiles that the step may have moved, and makes room for new ones.
  virtual void Mark(const StepChanges& changes) = 0;
  virtual void Judge(ProfileId id, Dirt dirt) = 0;
  // Lets a publisher prepare in bulk for the profiles about to be judged.
  virtual void Prepare(std::span<const ProfileId> /*ids*/) {}
  virtual bool Handles(ProfileId id) const { return state_.Owns(id); }
  virtual bool Ready() const { return true; }

  void Dirty(ProfileId id, Dirt dirt = Dirt::kEvents) {
    if (Handles(id)) dirty_.Push(id, dirt);
  }
  void DirtyFriends(ProfileId id);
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
  v1::Change* Announce(ProfileId id, v1::Change::Kind kind, Dirt dirt);
  // Whether a loss must wait. A new model starts no wait, but cuts none short.
  bool MustWait(ProfileId id, Dirt dirt) {
    return round_.announce && (dirt == Dirt::kEvents || holds_.IsWaiting(id)) &&
           holds_.MustWait(id, round_.clock);
  }

  const State& state() const { return state_; }
  const Facts& facts() const { return state_.facts(); }
  bool announces() const { return round_.announce; }
  double margin() const { return options_.margin; }
  DirtyQueue& dirty() { return dirty_; }
  Holds& holds() { return holds_; }

 private:
  void JudgeOldest();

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
  Holds holds_;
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
  void Mark(const StepChanges& /*changes*/) override {}
  void Judge(ProfileId /*id*/, Dirt /*dirt*/) override {}
  bool Handles(ProfileId /*id*/) const override { return false; }
};

}  // namespace kith
