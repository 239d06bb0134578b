#pragma once

#include <optional>
#include <vector>

#include "stream/engine/publisher.h"

namespace kith {

// Whether the dispersion of this tie is known, and may be shown.
inline bool ShowsDispersion(const State& state, ProfileId ego, ProfileId other) {
  return !state.graph().TooLarge(ego) && state.facts().Consents(ego) &&
         state.facts().Consents(other);
}

class TiePublisher final : public Publisher {
 public:
  TiePublisher(const State& state, const EngineOptions& options)
      : Publisher(Topic::kTies, state, options), published_(state.names().size()) {}

 private:
  struct Tie {
    ProfileId other;
    std::uint32_t embeddedness;
    std::optional<std::uint32_t> dispersion;

    bool operator==(const Tie&) const = default;
  };

  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes) override;
  void Judge(ProfileId id, Dirt dirt) override;

  std::string Key(ProfileId ego, ProfileId other) const;

  std::vector<std::vector<Tie>> published_;
};

}  // namespace kith
