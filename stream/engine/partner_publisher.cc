#include "stream/engine/partner_publisher.h"

#include <cmath>

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

}  // namespace

bool PartnerPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::PartnerVerdict&>(value);
  const ProfileId id = NumberOf(record.ego());
  if (!state().names().Exists(id)) return false;
  entries_[id] = {PartnerVerdict{record.verdict(), record.status(), NumberOf(record.candidate()),
                                 record.probability()},
                  record.probability()};
  return true;
}

void PartnerPublisher::Mark(const StepChanges& changes) {
  entries_.resize(state().names().size());
  for (const ProfileId id : changes.facts.profiles) Dirty(id);
  for (const ProfileId id : changes.circles) Dirty(id);
  for (const ProfileId id : changes.facts.standings) {
    Dirty(id);
    DirtyFriends(id);
    auto watcher = watchers_.lower_bound({id, 0});
    for (; watcher != watchers_.end() && watcher->first == id; watcher = watchers_.erase(watcher)) {
      Dirty(watcher->second);
    }
  }
}

void PartnerPublisher::Judge(ProfileId id, Dirt dirt) {
  const PartnerVerdict before = entries_[id].verdict.value_or(PartnerVerdict());
  const std::optional<PartnerVerdict> judged =
      JudgePartner(state(), id, entries_[id].verdict, margin());
  const PartnerVerdict after = judged.value_or(PartnerVerdict());
  Watch(id, facts().profile(id).partner);

  const std::optional<v1::Change::Kind> kind = KindOfChange(id, before, after);
  const bool loss = kind == v1::Change::partner_lost || kind == v1::Change::partner_changed;
  const bool declared = kind == v1::Change::relationship_declared ||
                        (loss && facts().profile(before.named()).status == v1::single);
  if (loss && !declared && dirt == Dirt::kEvents && MustWait(id)) return Watch(id, before.named());
  holds().Release(id);

  Write(id, judged);
  v1::Change* change = kind ? Announce(id, *kind, dirt) : nullptr;
  if (!change) return;
  change->set_before(NameOf(before.named()));
  change->set_after(NameOf(after.named()));
  change->set_probability(after.probability);
  change->set_reason(Explain(state(), id, after));
  if (declared) change->set_cause(v1::Change::declared);
  if (kind == v1::Change::relationship_declared) {
    change->set_status_before(before.status);
    change->set_status_after(after.status);
    change->set_reason(fmt::format("declared {}", v1::RelationshipStatus_Name(after.status)));
  }
}

std::optional<v1::Change::Kind> PartnerPublisher::KindOfChange(ProfileId id,
                                                               const PartnerVerdict& before,
                                                               const PartnerVerdict& after) const {
  // Erasure and opting out must never look like a break-up. The facts decide this, not the event,
  // so it holds after a restart too.
  if (!MayHavePartnerVerdict(facts(), id) ||
      (before.named() != kNobody && !MayHavePartnerVerdict(facts(), before.named()))) {
    return std::nullopt;
  }
  const bool own_word = before.verdict == Kind::declared || after.verdict == Kind::declared;
  if (before.status != after.status ||
      (own_word && (before.named() != after.named() || before.verdict != after.verdict))) {
    return v1::Change::relationship_declared;
  }
  if (before.named() == after.named() || after.verdict == Kind::too_large) return std::nullopt;
  if (before.named() == kNobody) return v1::Change::partner_found;
  return after.named() == kNobody ? v1::Change::partner_lost : v1::Change::partner_changed;
}

void PartnerPublisher::Watch(ProfileId ego, ProfileId other) {
  if (state().names().Exists(other)) watchers_.emplace(other, ego);
}

void PartnerPublisher::Write(ProfileId id, const std::optional<PartnerVerdict>& after) {
  Entry& entry = entries_[id];
  const std::optional<PartnerVerdict> before = std::exchange(entry.verdict, after);
  if (!after) {
    if (before) Withdraw(NameOf(id));
    return;
  }
  if (before && before->verdict == after->verdict && before->status == after->status &&
      before->named() == after->named() &&
      std::abs(entry.published_probability - after->probability) < kProbabilityStep) {
    return;
  }
  entry.published_probability = after->probability;
  if (auto* record = Put<v1::PartnerVerdict>(NameOf(id), before.has_value())) {
    record->set_ego(NameOf(id));
    record->set_candidate(NameOf(after->named()));
    record->set_probability(after->probability);
    record->set_verdict(after->verdict);
    record->set_status(after->status);
    record->set_reason(Explain(state(), id, *after));
  }
}

}  // namespace kith
