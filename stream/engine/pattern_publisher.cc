#include "stream/engine/pattern_publisher.h"

#include <algorithm>

#include "base/parallel.h"
#include "infer/pattern/model.h"
#include "infer/pattern/tied_friends.h"

namespace kith {

CircleNumbers PatternPublisher::NumbersOf(ProfileId id) const {
  const Graph& graph = state().graph();
  CircleNumbers numbers{CircleShape::Of(graph.circle(id))};
  if (!graph.TooLarge(id)) numbers.groups = CountGroups(graph.circle(id));
  if (has_model()) {
    numbers.weight = 0;
    for (const Friend& other : graph.lists()[id]) *numbers.weight += state().Weight(id, other.id);
  }
  return numbers;
}

void PatternPublisher::Adopt(std::shared_ptr<const PatternModel> model) {
  old_model_ = std::exchange(model_, std::move(model));
  measurer_.reset();
  StartSweep();
}

bool PatternPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::PatternVerdict&>(value);
  const ProfileId id = NumberOf(record.id());
  if (!state().names().Exists(id)) return false;
  Kind kind{record.pattern()};
  if (record.has_cluster()) kind.cluster = &*cluster_names_.insert(record.cluster()).first;
  published_[id].kind = kind;
  published_[id].numbers = CircleNumbers::Of(record);
  return true;
}

void PatternPublisher::Mark(const StepChanges& changes, Cause cause) {
  published_.resize(state().names().size());
  for (const ProfileId id : changes.facts.profiles) Dirty(id, cause);
  for (const ProfileId id : changes.circles) Dirty(id, cause);
  measurer_.reset();
  if (has_model()) MarkForModel(changes, cause);
}

void PatternPublisher::MarkForModel(const StepChanges& changes, Cause cause) {
  for (const ProfileId id : changes.facts.contacts) Dirty(id, cause);
  // One tie lies in the balls of a good part of a social graph, and finding which costs as much.
  if (model_->live() || changes.facts.friendships.empty()) return;
  if (std::exchange(everyone_dirty_, true)) return;
  for (const ProfileId id : state().names().Sorted()) Dirty(id, cause);
}

bool PatternPublisher::Applies(const PatternModel* model, ProfileId id) const {
  return model != nullptr && facts().Consents(id) &&
         state().graph().lists().degree(id) >= kFewestFriends && !state().graph().TooLarge(id);
}

void PatternPublisher::Prepare(std::span<const ProfileId> ids) {
  everyone_dirty_ = false;
  distances_.clear();
  if (!has_model()) return;
  const PatternModel& model = *model_;
  if (!model.live() && !measurer_) measurer_.emplace(state(), true);
  const EgoMeasurer one_hop(state(), false);
  const EgoMeasurer& measure = model.live() ? one_hop : *measurer_;
  for (const ProfileId id : ids) distances_.try_emplace(id);
  ParallelFor(ids.size(), 8, [&](std::size_t i) {
    if (Applies(&model, ids[i])) distances_.at(ids[i]) = model.Distances(measure(ids[i]));
  });
}

void PatternPublisher::Judge(ProfileId id, DirtyMark mark) {
  if (!facts().Consents(id)) {
    if (published_[id].kind) Withdraw(NameOf(id));
    waits().End(id);
    published_[id] = {};
    return;
  }
  const auto [best, near] = Applies(model_.get(), id) ? ByModel(id, *model_, distances_.at(id))
                                                      : ByRule(id, model_.get());
  if (published_[id].kind == best) return waits().End(id);
  const Cause cause = mark.ambiguous() && !OldModelAgrees(id, best) ? Cause::kModel : mark.cause;
  if (near && waits().GoesOn(id, today(), cause)) return;
  waits().End(id);
  Replace(id, best, cause);
}

PatternPublisher::Judgement PatternPublisher::ByRule(ProfileId id,
                                                     const PatternModel* model) const {
  const CircleShape shape = CircleShape::Of(state().graph().circle(id));
  const std::optional<Kind>& before = published_[id].kind;
  // A cluster outlives the loss of a third friend as its pattern would, but not its model.
  const bool comparable = before && (!before->cluster || model != nullptr);
  return {{PatternOf(shape)}, comparable && StillFits(before->pattern, shape, margin())};
}

PatternPublisher::Judgement PatternPublisher::ByModel(ProfileId id, const PatternModel& model,
                                                      const std::vector<double>& distances) {
  const auto best = std::ranges::min_element(distances) - distances.begin();
  Judgement judgement{{model.message().clusters(static_cast<int>(best)).pattern(),
                       &*cluster_names_.insert(model.names()[best]).first},
                      false};
  if (const std::optional<Kind>& before = published_[id].kind; before && before->cluster) {
    const auto own = std::ranges::find(model.names(), *before->cluster);
    // The margin is a share of each distance: the one may be longer by it, and the other shorter.
    judgement.near =
        own != model.names().end() &&
        distances[own - model.names().begin()] * (1 - margin()) < distances[best] * (1 + margin());
  }
  return judgement;
}

bool PatternPublisher::OldModelAgrees(ProfileId id, Kind after) {
  const PatternModel* const old = old_model_.get();
  if (!Applies(old, id)) return ByRule(id, old).best == after;
  return ByModel(id, *old, old->Distances(EgoMeasurer(state(), !old->live())(id))).best == after;
}

void PatternPublisher::Replace(ProfileId id, Kind kind, Cause cause) {
  const CircleNumbers numbers = NumbersOf(id);
  const Published before = std::exchange(published_[id], {kind, numbers});
  if (auto* record = Put<v1::PatternVerdict>(NameOf(id), before.kind.has_value())) {
    record->set_id(NameOf(id));
    record->set_pattern(kind.pattern);
    if (kind.cluster) record->set_cluster(*kind.cluster);
    numbers.CopyTo(*record);
  }
  if (!before.kind || before.kind->name() == kind.name()) return;
  if (v1::Change* change = Announce(id, v1::Change::pattern_changed, cause)) {
    change->set_before(std::string(before.kind->name()));
    change->set_after(std::string(kind.name()));
    change->set_probability(1);
    DescribeTrend(before.numbers, numbers, *change);
  }
}

}  // namespace kith
