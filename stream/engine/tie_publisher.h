#pragma once

#include <vector>

#include "stream/engine/public_view.h"
#include "stream/engine/publisher.h"

namespace kith {

class TiePublisher final : public Publisher {
 public:
  TiePublisher(const State& state, const EngineOptions& options)
      : Publisher(Topic::kTies, state, options), published_(state.names().size()) {}

 private:
  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes, Cause cause) override;
  void Judge(ProfileId id, DirtyMark mark) override;

  std::string Key(ProfileId ego, ProfileId other) const;

  std::vector<std::vector<PublicTie>> published_;
};

}  // namespace kith
