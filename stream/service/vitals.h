// How a replica is doing, in plain numbers. They hold no id and no attribute.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "base/time.h"
#include "kith/v1/outputs.pb.h"
#include "stream/engine/engine.h"

namespace kith {

struct Vitals {
  enum class Phase : std::uint8_t {
    kRestoring,
    kRecovering,
    kWaiting,  // for shard 0 to open a new layout, or for history to arrive
    kCatchingUp,
    kLive,
  };

  struct Histogram {
    static constexpr std::array kBounds = {1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1,
                                           0.3,  1.0,  3.0,  10.0, 30.0};

    void Add(Duration taken);

    std::array<std::uint64_t, kBounds.size() + 1> counts{};  // of each bucket alone
    double seconds = 0;
  };

  void Observe(const Engine& engine);

  Shard shard{};
  Phase phase = Phase::kRestoring;
  bool ready = false;
  Time turned{};  // when the loop last did
  std::optional<Time> now{};
  std::uint64_t profiles = 0, friendships = 0, erased = 0, lag = 0;
  std::uint64_t barred_mentions = 0;  // since the process started
  std::optional<Time>
      stale_since{};             // when the oldest event was read that is not published in full
  std::optional<Time> solved{};  // the copy behind the last eigenvectors
  std::shared_ptr<const PartnerModel> model{};  // null until partners are first judged
  v1::Scorecard scorecard{};

  // Since the process started. Changes and rejections count once they are committed.
  std::uint64_t events = 0, rejections = 0, commits = 0, recoveries = 0, fits = 0,
                failed_solves = 0;
  std::array<std::array<std::uint64_t, v1::Change::Cause_ARRAYSIZE>, v1::Change::Kind_ARRAYSIZE>
      changes{};
  Histogram steps{};
  Duration longest_turn{};  // of work, while live
};

// Follows input from its reading to the commit of its last verdict.
class Staleness {
 public:
  void Read(Time clock) { unjudged_ = unjudged_.value_or(clock); }
  // After a batch of judging, with where the engine's queues stand.
  void Judged(const QueuePlaces& queued, const QueuePlaces& judged);
  void Committed() { uncommitted_.reset(); }

  std::optional<Time> since() const;

 private:
  std::optional<Time> unjudged_, uncommitted_;
  std::deque<std::pair<Time, QueuePlaces>> queued_;  // when it was read, and its last places
};

}  // namespace kith
