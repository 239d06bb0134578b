#include "stream/engine/partner_learning.h"

#include "infer/partner/training.h"
#include "infer/withheld.h"

namespace kith {
namespace {

constexpr std::size_t kCouplesToLearn = 30;
// A fit is due once a count has grown or shrunk by the first share, or the second share of what it
// counts has been replaced.
constexpr double kGrowth = 0.1, kTurnover = 0.25;

bool Exceeds(std::uint64_t change, double share, std::uint64_t size) {
  return static_cast<double>(change) > share * static_cast<double>(size);
}

bool HasMoved(std::uint64_t before, std::uint64_t now) {
  return Exceeds(std::max(before, now) - std::min(before, now), kGrowth, before);
}

}  // namespace

void PartnerLearning::Notice(const StepChanges& changes) {
  const FactChanges& facts = changes.facts;
  for (const ProfileSet* ids : {&facts.declarations, &facts.profiles}) {
    for (const ProfileId id : *ids) {
      if (state_.facts().profile(id).status != v1::unknown) {
        declared_.insert(id);
      } else if (!declared_.empty()) {
        declared_.erase(id);
      }
    }
  }
  changed_declarations_ += facts.declarations.size();
  changed_friendships_ += facts.friendships.size();
}

void PartnerLearning::Resume(std::shared_ptr<const PartnerModel> incumbent,
                             const v1::LearningBasis& basis) {
  const bool stands = incumbent && !AssumesOtherShare(*incumbent, partnered_share_);
  basis_ = stands ? basis : v1::LearningBasis();
  incumbent_ = std::move(incumbent);
  changed_declarations_ = changed_friendships_ = 0;
}

void PartnerLearning::Finish(std::shared_ptr<const PartnerModel> learned) {
  if (learned) incumbent_ = std::move(learned);
}

std::shared_ptr<const PartnerModel> PartnerLearning::Job::Run() && {
  return LearnPartnerModel(std::move(sampling).Finish(), incumbent.get(), partnered_share);
}

std::optional<PartnerLearning::Job> PartnerLearning::Start() {
  if (!IsDue() || !HasEnoughCouples()) return std::nullopt;
  basis_ = Measure();
  changed_declarations_ = changed_friendships_ = 0;
  return Job{PartnerSampling(state_), incumbent_, partnered_share_};
}

v1::LearningBasis PartnerLearning::Measure() const {
  v1::LearningBasis basis;
  basis.set_declarations(declared_.size());
  basis.set_friendships(state_.graph().lists().friendships());
  basis.set_interactions(state_.facts().interactions().log().size());
  return basis;
}

bool PartnerLearning::IsDue() const {
  const v1::LearningBasis now = Measure();
  return HasMoved(basis_.declarations(), now.declarations()) ||
         HasMoved(basis_.friendships(), now.friendships()) ||
         HasMoved(basis_.interactions(), now.interactions()) ||
         Exceeds(changed_declarations_, kTurnover, now.declarations()) ||
         Exceeds(changed_friendships_, kTurnover, now.friendships());
}

bool PartnerLearning::HasEnoughCouples() const {
  const Facts& facts = state_.facts();
  absl::flat_hash_set<std::uint64_t> couples;
  for (auto id = declared_.begin(); id != declared_.end() && couples.size() < kCouplesToLearn;
       ++id) {
    const ProfileId partner = facts.profile(*id).partner;
    if (MayHavePartnerVerdict(facts, partner) && MayHavePartnerVerdict(facts, *id) &&
        state_.graph().lists().Find(*id, partner) != kNoSlot) {
      couples.insert(PairKey(*id, partner));
    }
  }
  return couples.size() == kCouplesToLearn;
}

}  // namespace kith
