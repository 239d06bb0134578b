// The one engine behind `run`, `demo` and `serve`. Events go in, and what differs comes out. It
// reads no clock, file or socket, and starts no work that outlives a call.
//
//   engine.Apply(event);             as often as you like
//   engine.Step(clock);              the counts are now exact
//   engine.Publish({.clock = ...});  the verdicts that changed, and their change records
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "infer/fit.h"
#include "stream/engine/household_publisher.h"
#include "stream/engine/partner_learning.h"
#include "stream/engine/partner_publisher.h"
#include "stream/engine/pattern_publisher.h"

namespace kith {

// A new fit is due once this share of the facts has changed.
inline constexpr double kRefitDrift = 0.1;

// What an earlier run left behind.
struct Past {
  // The live value of one of this shard's keys, as protobuf.
  struct Record {
    Topic topic;
    std::string key, value;
  };

  std::deque<Record> records{};
  WaitRecords waits{};
  std::uint64_t households_made = 0;
  // What explains a difference from the records, where no other model or fit does.
  Cause cause = Cause::kGraph;
  // Those whose households the input may have moved since they were last judged. The fit is not
  // kept, so it is taken to explain any difference in the others'.
  ProfileSet moved{};
  std::shared_ptr<const PartnerModel> learned_partners{};
  v1::LearningBasis learned_from{};
  v1::Scorecard scorecard{};
};

// A count for each publisher's queue.
using QueuePlaces = std::array<std::uint64_t, kVerdictTopics.size()>;

class Engine {
 public:
  Engine(const EngineOptions& options, Time clock);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  void Apply(const Event& event) { state_.Apply(event); }
  void Step(Time clock);

  // Stops keeping households. Call it before Resume().
  void DropHouseholds() {
    options_.households = false;
    links_.reset();
  }

  // Starts publishing, or starts again: forgets what it thought was published, takes `past` for
  // that, and will judge every profile. Call it right after a step.
  void Resume(Past past, Time clock);

  // The engine takes these as published. If they fail to be, Resume() from what was.
  std::vector<Output> Publish(const Round& round);
  bool HasNews(Time clock) const;
  // Whether some profile has yet to be judged under the latest model or fit.
  bool sweeping() const;
  bool HasWork(Time clock) const { return HasNews(clock) || sweeping(); }
  // Once judged() has reached what queued() is now, all the news so far has been judged.
  QueuePlaces queued() const;
  QueuePlaces judged() const;
  // Whether some profile has yet to be judged since Resume().
  bool rechecking() const;

  // Households wait for a first fit. To make one: call BeginFit(), compute it from the lists and
  // the population as they are from then on, and Adopt() it.
  bool WantsFits() const { return links_ || options_.spectrum; }
  FitOptions BeginFit();
  const Population* population() const { return links_ ? &links_->population() : nullptr; }
  // Does some of the work of Adopt() ahead of it. True once there is none left.
  bool CatchUp(HouseholdScorer& scorer, const Slice& slice) {
    return links_->CatchUp(scorer, slice);
  }

  // Each starts a sweep. Call them after Resume() and right after a step, with no sweep under way.
  void Adopt(std::shared_ptr<HouseholdScorer> scorer);
  void Adopt(Models models);
  // Null unless this replica learns partner models. Hand each new one to Adopt().
  PartnerLearning* learning() { return options_.models.partners ? nullptr : learning_.get(); }
  // The facts that have changed since the last fit began, as a share of all.
  double drift() const;

  const EngineOptions& options() const { return options_; }
  const State& state() const { return state_; }
  Facts& mutable_facts() { return state_.mutable_facts(); }

  // Null if switched off. All of these need Resume() first.
  const PartnerPublisher* partners() const { return partners_; }
  const HouseholdPublisher* households() const { return households_; }
  const PatternPublisher* patterns() const { return patterns_; }
  const Publisher& publisher(Topic topic) const {
    return *publishers_[static_cast<std::size_t>(topic)];
  }

 private:
  template <class Kind, class... Args>
  Kind* Install(Topic topic, bool wanted, Args&&... args);
  std::size_t Size() const;

  EngineOptions options_;
  State state_;
  std::unique_ptr<HouseholdLinks> links_;
  std::unique_ptr<PartnerLearning> learning_;
  std::size_t changes_since_fit_ = 0;
  ProfileSet unjudged_releases_;
  std::vector<std::unique_ptr<Publisher>> publishers_;  // by Topic
  PartnerPublisher* partners_ = nullptr;
  HouseholdPublisher* households_ = nullptr;
  PatternPublisher* patterns_ = nullptr;
};

}  // namespace kith
