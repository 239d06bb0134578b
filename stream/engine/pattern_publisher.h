#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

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
      : Publisher(Topic::kPatterns, state, options, kLongestPatternWait),
        model_(options.models.patterns),
        published_(state.names().size()) {}

  // These are empty for a profile that has no verdict.
  std::optional<Kind> KindOf(ProfileId id) const { return published_[id].kind; }
  std::optional<Pattern> operator[](ProfileId id) const {
    return KindOf(id) ? std::optional(KindOf(id)->pattern) : std::nullopt;
  }

  // What a verdict would carry now.
  CircleNumbers NumbersOf(ProfileId id) const;
  bool has_model() const { return model_ != nullptr; }

  // Starts a sweep under that model or, with null, under the rule.
  void Adopt(std::shared_ptr<const PatternModel> model);

 private:
  struct Published {
    std::optional<Kind> kind;
    CircleNumbers numbers;
  };
  struct Judgement {
    Kind best;
    bool near;  // whether the published kind is within the margin of that
  };

  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes, Cause cause) override;
  void Prepare(std::span<const ProfileId> ids) override;
  void Judge(ProfileId id, DirtyMark mark) override;
  Time WaitClock(Time /*wall_clock*/) const override { return today(); }
  void EndSweep() override { old_model_.reset(); }

  void MarkForModel(const StepChanges& changes, Cause cause);
  bool Applies(const PatternModel* model, ProfileId id) const;
  Judgement ByRule(ProfileId id, const PatternModel* model) const;
  Judgement ByModel(ProfileId id, const PatternModel& model, const std::vector<double>& distances);
  bool OldModelAgrees(ProfileId id, Kind after);
  void Replace(ProfileId id, Kind kind, Cause cause);
  Time today() const { return std::chrono::floor<std::chrono::days>(facts().now()); }

  std::shared_ptr<const PatternModel> model_, old_model_;  // the second during a sweep
  std::vector<Published> published_;
  std::set<std::string> cluster_names_;  // of this model, and of those before

  std::optional<EgoMeasurer> measurer_;  // of two hops, until the graph changes
  bool everyone_dirty_ = false;
  absl::flat_hash_map<ProfileId, std::vector<double>> distances_;  // of the batch being judged
};

}  // namespace kith
