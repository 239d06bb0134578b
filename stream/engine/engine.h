// The one engine behind `run`, `demo` and `serve`. Events go in, and what differs comes out. It
// reads no clock, file or socket, and starts no work that outlives a call.
//
//   engine.Apply(event);             as often as you like
//   engine.Step(clock);              the counts are now exact
//   engine.Publish({.clock = ...});  the verdicts that changed, and their change records
#pragma once

#include <array>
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
  std::vector<Output> records;  // the live value of each of this shard's keys
  std::uint64_t households_made = 0;
  bool other_settings = false;  // differences are then the model's doing, and not the graph's
  bool refitting = false;       // the same, for households alone
  std::shared_ptr<const PartnerModel> learned_partners{};
  v1::LearningBasis learned_from{};
  v1::Scorecard scorecard{};
};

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
  bool HasWork(Time clock) const;
  // Whether some profile has yet to be judged since Resume().
  bool rechecking() const;

  // Households wait for a first fit. Compute one from a snapshot, on any thread, and hand it back.
  bool WantsFits() const { return links_ || options_.spectrum; }
  Snapshot TakeSnapshot();
  void Adopt(std::unique_ptr<HouseholdScorer> scorer);
  // Has every profile judged anew, after Resume(). Publish all else first, and apply no event until
  // that is done, or changes of the model will pass for changes of the graph.
  void Adopt(Models models, Time clock);
  // Null unless this replica learns partner models. Hand each new one to Adopt().
  PartnerLearning* learning() { return options_.models.partners ? nullptr : learning_.get(); }
  // The facts that have changed since the last snapshot, as a share of all.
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
  std::size_t changes_since_snapshot_ = 0;
  ProfileSet unjudged_releases_;
  std::vector<std::unique_ptr<Publisher>> publishers_;  // by Topic
  PartnerPublisher* partners_ = nullptr;
  HouseholdPublisher* households_ = nullptr;
  PatternPublisher* patterns_ = nullptr;
};

}  // namespace kith
