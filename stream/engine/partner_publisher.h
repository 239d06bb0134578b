#pragma once

#include <optional>
#include <vector>

#include <absl/container/btree_set.h>

#include "infer/partner/verdict.h"
#include "stream/engine/publisher.h"

namespace kith {

class PartnerPublisher final : public Publisher {
 public:
  PartnerPublisher(const State& state, const EngineOptions& options)
      : Publisher(Topic::kPartners, state, options), entries_(state.names().size()) {}

  // The published verdict, with its candidate and probability as of the last judgement.
  const std::optional<PartnerVerdict>& operator[](ProfileId id) const {
    return entries_[id].verdict;
  }

 private:
  struct Entry {
    std::optional<PartnerVerdict> verdict;
    double published_probability = 0;
  };

  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes) override;
  void Judge(ProfileId id, Dirt dirt) override;

  std::optional<v1::Change::Kind> KindOfChange(ProfileId id, const PartnerVerdict& before,
                                               const PartnerVerdict& after) const;
  void Watch(ProfileId ego, ProfileId other);
  void Write(ProfileId id, const std::optional<PartnerVerdict>& after);

  std::vector<Entry> entries_;
  // {other, ego}: the ego's verdict hangs on the standing of someone who may not be its friend.
  absl::btree_set<std::pair<ProfileId, ProfileId>> watchers_;
};

}  // namespace kith
