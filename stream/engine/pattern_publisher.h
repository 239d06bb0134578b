#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>

#include "infer/pattern/features.h"
#include "infer/pattern/trend.h"
#include "stream/engine/publisher.h"

namespace kith {

// The margin keeps a pattern that is no longer the best answer for this long at most, counted in
// dates of event time.
inline constexpr std::chrono::days kLongestPatternWait{7};

class PatternPublisher final : public Publisher {
 public:
  // What a verdict says of a profile. Its views last as long as the publisher.
  struct Kind {
    // The cluster's name, or else the pattern's.
    std::string_view name() const {
      return cluster ? *cluster : v1::PatternVerdict::Pattern_Name(pattern);
    }
    bool operator==(const Kind&) const = default;

    Pattern pattern{};
    const std::string* cluster = nullptr;  // with a discovered model
  };

  PatternPublisher(const State& state, const EngineOptions& options)
      : Publisher(Topic::kPatterns, state, options),
        models_(options.models),
        published_(state.names().size()) {}

  // These are empty for a profile that has no verdict.
  std::optional<Kind> KindOf(ProfileId id) const { return published_[id].kind; }
  std::optional<Pattern> operator[](ProfileId id) const {
    return KindOf(id) ? std::optional(KindOf(id)->pattern) : std::nullopt;
  }

  // What a verdict would carry now.
  CircleNumbers NumbersOf(ProfileId id) const;
  bool has_model() const { return models_.patterns != nullptr; }

 private:
  using Date = std::chrono::sys_days;

  struct Published {
    std::optional<Kind> kind;
    CircleNumbers numbers;
    std::optional<Date> outdated_since;  // while only the margin keeps it
  };
  struct Judgement {
    Kind best;
    bool near;  // whether the published kind is within the margin of that
  };

  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes) override;
  void Prepare(std::span<const ProfileId> ids) override;
  void Judge(ProfileId id, Dirt dirt) override;

  void MarkForModel(const StepChanges& changes);
  void MarkWaitsOver();
  bool UsesModel(ProfileId id) const;
  Judgement ByRule(ProfileId id) const;
  Judgement ByModel(ProfileId id);
  // Starts the profile's wait if need be, and says whether that goes on.
  bool Waits(ProfileId id);
  void EndWait(ProfileId id);
  void Replace(ProfileId id, Kind kind, Dirt dirt);
  Date today() const { return std::chrono::floor<std::chrono::days>(facts().now()); }

  const Models& models_;
  std::vector<Published> published_;
  std::set<std::string> cluster_names_;  // of this model, and of those before
  absl::btree_set<std::pair<Date, ProfileId>> waits_;

  std::optional<EgoMeasurer> measurer_;  // of two hops, until the graph changes
  bool everyone_dirty_ = false;
  absl::flat_hash_map<ProfileId, std::vector<double>> distances_;  // of the batch being judged
};

}  // namespace kith
