// Regroups the profiles around each dirty one, and keeps household ids through it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "infer/household/links.h"
#include "stream/engine/household_ids.h"
#include "stream/engine/publisher.h"

namespace kith {

class HouseholdPublisher final : public Publisher {
 public:
  // `made` is how many household ids earlier runs have handed out.
  HouseholdPublisher(const State& state, const EngineOptions& options, HouseholdLinks* links,
                     std::uint64_t made);

  struct Verdict {
    std::string household;
    double probability;
  };
  // The published household, with its probability as of the last judgement.
  std::optional<Verdict> operator[](ProfileId id) const;
  std::uint64_t made() const { return made_; }

  // These give what is published, without anyone who has been withheld since, and with the evidence
  // as it is now. Members are bytewise by id.
  Housemates MembersOf(HouseholdId household) const;
  std::optional<v1::HouseholdVerdict> Describe(ProfileId id) const;
  v1::HouseholdVerdict Describe(ProfileId id, const Housemates& members) const;

  // The links have a new fit.
  void NoticeFit() { StartSweep(); }

 private:
  using Group = Housemates;  // bytewise by id

  struct Entry {
    HouseholdId household = 0;  // none is published
    std::uint64_t named = 0;    // a hash of the housemates that the record names
    double probability = 0, published_probability = 0;
    bool declared = false;
    bool lost_someone_withheld = false;  // so its next difference is not news
    bool returning = false;              // it was withheld, so its next household is not news
    bool corrected = false;              // since it was last judged
    HouseholdId former = 0;              // which it left on being withheld
    std::uint64_t label = 0;             // under which it is listed in `declarations_`
  };

  // What has a say in a regrouping, besides the graph and the model.
  struct Occasion {
    bool returning = false, corrected = false;
  };

  // Over the pairs that a regrouping would join or part: by how much a fit favours that.
  struct Gain {
    double sum = 0, pairs = 0;
    bool parts = false;
  };

  bool Restore(const Message& value) override;
  void Mark(const StepChanges& changes, Cause cause) override;
  void Prepare(std::span<const ProfileId> ids) override;
  void Judge(ProfileId id, DirtyMark mark) override;
  bool Handles(ProfileId /*id*/) const override { return true; }
  bool Ready() const override { return links_.scorer() != nullptr; }
  void EndSweep() override { links_.DropOldFit(); }

  void Relabel(ProfileId id);
  void Refresh(std::span<const ProfileId> ids, Cause cause);
  Group GatherRegion(ProfileId seed, DirtyMark& mark);
  std::vector<Group> Regroup(const Group& region) const;
  void Settle(std::span<const Group> groups, DirtyMark mark);
  bool IsRuledOut(ProfileId id) const;
  bool IsCompelled(std::span<const Group> groups) const;
  Gain GainOf(std::span<const Group> groups,
              absl::FunctionRef<double(ProfileId, ProfileId)> probability) const;
  Cause CauseOf(std::span<const Group> groups, DirtyMark mark);
  bool KeepsPublished(std::span<const Group> groups, Cause cause);
  void Write(ProfileId id, HouseholdId household, const Group& group, Cause cause,
             Occasion occasion);
  void Leave(ProfileId id);
  bool Declares(ProfileId id) const { return entries_[id].label != 0; }
  auto Published() const {
    return [this](ProfileId id) { return entries_[id].household; };
  }

  HouseholdLinks& links_;
  std::uint64_t made_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<HouseholdId, Group> members_;         // as published, in no order
  absl::flat_hash_map<std::uint64_t, Group> declarations_;  // by label, in no order
  ProfileSet region_, affected_;                            // scratch
};

}  // namespace kith
