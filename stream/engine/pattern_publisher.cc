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

void PatternPublisher::Mark(const StepChanges& changes) {
  published_.resize(state().names().size());
  for (const ProfileId id : changes.facts.profiles) Dirty(id);
  for (const ProfileId id : changes.circles) Dirty(id);
  measurer_.reset();
  if (has_model()) MarkForModel(changes);
  MarkWaitsOver();
}

void PatternPublisher::MarkForModel(const StepChanges& changes) {
  for (const ProfileId id : changes.facts.contacts) Dirty(id);
  // One tie lies in the balls of a good part of a social graph, and finding which costs as much.
  if (models_.patterns->live() || changes.facts.friendships.empty()) return;
  if (std::exchange(everyone_dirty_, true)) return;
  for (const ProfileId id : state().names().Sorted()) Dirty(id);
}

void PatternPublisher::MarkWaitsOver() {
  // The date goes back once, at the first event time. Every wait then starts again.
  while (!waits_.empty() && waits_.rbegin()->first > today()) {
    const ProfileId id = waits_.rbegin()->second;
    EndWait(id);
    Dirty(id);
  }
  while (!waits_.empty() && waits_.begin()->first + kLongestPatternWait <= today()) {
    Dirty(waits_.begin()->second);
    waits_.erase(waits_.begin());
  }
}

bool PatternPublisher::UsesModel(ProfileId id) const {
  return has_model() && facts().Consents(id) &&
         state().graph().lists().degree(id) >= kFewestFriends && !state().graph().TooLarge(id);
}

void PatternPublisher::Prepare(std::span<const ProfileId> ids) {
  everyone_dirty_ = false;
  distances_.clear();
  if (!has_model()) return;
  const PatternModel& model = *models_.patterns;
  if (!model.live() && !measurer_) measurer_.emplace(state(), true);
  const EgoMeasurer one_hop(state(), false);
  const EgoMeasurer& measure = model.live() ? one_hop : *measurer_;
  for (const ProfileId id : ids) distances_.try_emplace(id);
  ParallelFor(ids.size(), 8, [&](std::size_t i) {
    if (UsesModel(ids[i])) distances_.at(ids[i]) = model.Distances(measure(ids[i]));
  });
}

void PatternPublisher::Judge(ProfileId id, Dirt dirt) {
  if (!facts().Consents(id)) {
    if (published_[id].kind) Withdraw(NameOf(id));
    EndWait(id);
    published_[id] = {};
    return;
  }
  const auto [best, near] = UsesModel(id) ? ByModel(id) : ByRule(id);
  const bool outdated = published_[id].kind != best;
  if (outdated && near && Waits(id)) return;
  EndWait(id);
  if (outdated) Replace(id, best, dirt);
}

PatternPublisher::Judgement PatternPublisher::ByRule(ProfileId id) const {
  const CircleShape shape = CircleShape::Of(state().graph().circle(id));
  const std::optional<Kind>& before = published_[id].kind;
  // A cluster outlives the loss of a third friend as its pattern would, but not its model.
  const bool comparable = before && (!before->cluster || has_model());
  return {{PatternOf(shape)}, comparable && StillFits(before->pattern, shape, margin())};
}

PatternPublisher::Judgement PatternPublisher::ByModel(ProfileId id) {
  const PatternModel& model = *models_.patterns;
  const std::vector<double>& distances = distances_.at(id);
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

bool PatternPublisher::Waits(ProfileId id) {
  std::optional<Date>& since = published_[id].outdated_since;
  if (!since) waits_.emplace(since.emplace(today()), id);
  return today() < *since + kLongestPatternWait;
}

void PatternPublisher::EndWait(ProfileId id) {
  if (const auto since = std::exchange(published_[id].outdated_since, std::nullopt)) {
    waits_.erase({*since, id});
  }
}

void PatternPublisher::Replace(ProfileId id, Kind kind, Dirt dirt) {
  const CircleNumbers numbers = NumbersOf(id);
  const Published before = std::exchange(published_[id], {kind, numbers, std::nullopt});
  if (auto* record = Put<v1::PatternVerdict>(NameOf(id), before.kind.has_value())) {
    record->set_id(NameOf(id));
    record->set_pattern(kind.pattern);
    if (kind.cluster) record->set_cluster(*kind.cluster);
    numbers.CopyTo(*record);
  }
  if (!before.kind || before.kind->name() == kind.name()) return;
  if (v1::Change* change = Announce(id, v1::Change::pattern_changed, dirt)) {
    change->set_before(std::string(before.kind->name()));
    change->set_after(std::string(kind.name()));
    change->set_probability(1);
    DescribeTrend(before.numbers, numbers, *change);
  }
}

}  // namespace kith
