#pragma once

#include <optional>
#include <vector>

#include "infer/pattern/pattern.h"
#include "stream/engine/publisher.h"

namespace kith {

class PatternPublisher final : public Publisher {
 public:
  PatternPublisher(const State& state, const EngineOptions& options)
      : Publisher(Topic::kPatterns, state, options), published_(state.names().size()) {}

  std::optional<Pattern> operator[](ProfileId id) const { return published_[id]; }

 private:
  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes) override;
  void Judge(ProfileId id, Dirt dirt) override;

  std::vector<std::optional<Pattern>> published_;
};

}  // namespace kith
