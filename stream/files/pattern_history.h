// Patterns over time: each profile's timeline, the moves between patterns, and their shares.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stream/engine/engine.h"
#include "stream/files/output_folder.h"

namespace kith {

// Shares are given for this many of an attribute's values, the commonest. The rest count as one.
inline constexpr std::size_t kMaxPatternGroups = 100;

class PatternHistory {
 public:
  // The model is that of the engine, which must judge patterns.
  explicit PatternHistory(const Models& models);

  // Call it at the end of each period. `time` is empty for the rows that have none.
  void Record(const Engine& engine, std::optional<Time> time);

  // These leave out every profile that has since been erased or withheld.

  void WriteTimeline(const State& state, OutputFolder& folder) const;
  void WriteMoves(std::span<const v1::Change> changes, OutputFolder& folder) const;
  // Groups profiles by the attribute's last value, or not at all if `attribute` is empty. Fails if
  // no profile has it.
  absl::Status WriteShares(const State& state, const std::string& attribute,
                           OutputFolder& folder) const;

 private:
  using Kind = std::uint32_t;  // a place in kinds_
  static constexpr Kind kNoVerdict = ~Kind{0};

  struct Entry {
    ProfileId id;
    std::uint32_t period;
    Kind kind;
  };

  Kind Find(std::string_view name) const;

  std::vector<std::string> kinds_;
  std::vector<std::string> times_;  // by period
  std::vector<Entry> entries_;      // each time that a profile's kind differs, in order
  std::vector<std::optional<PatternPublisher::Kind>> latest_;  // by profile
};

}  // namespace kith
