#pragma once

#include <optional>
#include <vector>

#include <absl/container/btree_set.h>

#include "infer/partner/at_risk.h"
#include "infer/partner/verdict.h"
#include "stream/engine/publisher.h"

namespace kith {

class PartnerPublisher final : public Publisher {
 public:
  PartnerPublisher(State& state, const EngineOptions& options, v1::Scorecard scorecard);

  // The published verdict, with its candidate and probability as of the last judgement.
  const std::optional<PartnerVerdict>& operator[](ProfileId id) const {
    return entries_[id].verdict;
  }

  // The published verdict with its reasons as they are now, and without anyone who has been
  // withheld since.
  std::optional<v1::PartnerVerdict> Describe(ProfileId id) const;

  const Rankings& rankings() const { return rankings_; }
  const v1::Scorecard& scorecard() const { return scorecard_; }

  // Starts a sweep under that model.
  void Adopt(std::shared_ptr<const PartnerModel> model);
  // Whether the profile's record is of another model than the one in use.
  bool HasOtherModel(ProfileId id) const {
    return entries_[id].verdict && entries_[id].model != model_;
  }

 private:
  struct Entry {
    std::optional<PartnerVerdict> verdict;
    std::optional<double> published_probability;
    std::uint64_t model = 0;         // a hash of the name on the record
    ProfileId best = kNobody;        // of the ranking, as of the last judgement
    std::optional<RankWatch> watch;  // of a declared partner, with --publish-at-risk
  };

  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes, Cause cause) override;
  void Prepare(std::span<const ProfileId> ids) override;
  void Judge(ProfileId id, DirtyMark mark) override;
  // Also other shards' egos that ours ask about. They are ranked, but never published.
  bool Handles(ProfileId id) const override { return state().graph().Tracks(id); }
  void EndSweep() override { old_rankings_.reset(); }

  bool OldModelAgrees(ProfileId id, const PartnerVerdict& after);
  bool IsNews(ProfileId id, const PartnerVerdict& before, const PartnerVerdict& after);
  void Report(ProfileId id, const PartnerVerdict& before, const PartnerVerdict& after,
              std::optional<v1::Change::Kind> kind, Cause cause);
  void ScoreDeclaration(ProfileId id, const PartnerVerdict& after);
  std::optional<RankWatch> Watch(ProfileId id, const PartnerVerdict& before,
                                 const PartnerVerdict& after);
  void Follow(ProfileId id);
  void DependOn(ProfileId ego, ProfileId other);
  void DirtyDependents(ProfileId id, Cause cause);
  void Write(ProfileId id, const std::optional<PartnerVerdict>& after,
             const std::optional<RankWatch>& watch);
  void Fill(ProfileId id, const PartnerVerdict& verdict, v1::PartnerVerdict& record) const;

  State& tracked_;  // rankings choose which egos it tracks
  bool watches_;
  Rankings rankings_;
  std::optional<Rankings> old_rankings_;  // during a sweep; computed only when asked
  std::uint64_t model_;                   // a hash of its name
  v1::Scorecard scorecard_;
  std::vector<Entry> entries_;
  // {other, ego}: the ego's verdict hangs on the standing of someone who may not be its friend.
  absl::btree_set<std::pair<ProfileId, ProfileId>> dependents_;
  // Those no longer withheld, and the place in the queue by which all their friends are judged.
  absl::flat_hash_map<ProfileId, std::uint64_t> released_;
  absl::btree_set<std::pair<Time, ProfileId>> alarms_;  // in event time
};

}  // namespace kith
