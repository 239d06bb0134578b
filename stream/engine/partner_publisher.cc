#include "stream/engine/partner_publisher.h"

#include <cmath>

#include "base/timestamp.h"

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

}  // namespace

PartnerPublisher::PartnerPublisher(State& state, const EngineOptions& options)
    : Publisher(Topic::kPartners, state, options),
      watches_(options.publish_at_risk),
      rankings_(state, options.models.PartnersOrDefault()),
      entries_(state.names().size()) {}

bool PartnerPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::PartnerVerdict&>(value);
  const ProfileId id = NumberOf(record.ego());
  if (!state().names().Exists(id)) return false;
  Entry& entry = entries_[id];
  entry.verdict = {record.verdict(), record.status(), NumberOf(record.candidate()),
                   record.probability(), NumberOf(record.runner_up())};
  entry.published_probability = record.probability();
  Follow(id);
  if (const auto& watch = record.watch(); record.has_watch()) {
    entry.watch = {watch.ranks_first(), FromTimestamp(watch.since()).value_or(Time()),
                   watch.established(), watch.at_risk()};
  }
  return true;
}

void PartnerPublisher::Mark(const StepChanges& changes) {
  entries_.resize(state().names().size());
  rankings_.Notice(changes, [&](ProfileId id) { Dirty(id); });
  for (const ProfileId id : changes.facts.declarations) Dirty(id);
  for (const ProfileSet* ids : {&changes.facts.standings, &changes.facts.declarations})
    for (const ProfileId id : *ids) {
      DirtyFriends(id);
      auto entry = dependents_.lower_bound({id, 0});
      for (; entry != dependents_.end() && entry->first == id; entry = dependents_.erase(entry)) {
        Dirty(entry->second);
      }
    }
  for (; !alarms_.empty() && alarms_.begin()->first <= facts().now();
       alarms_.erase(alarms_.begin())) {
    Dirty(alarms_.begin()->second);
  }
}

void PartnerPublisher::Prepare(std::span<const ProfileId> ids) {
  rankings_.Refresh(ids, [&](ProfileId ego, ProfileId candidate) {
    Dirty(ego, std::max(Dirt::kModel, dirty()[candidate]));
  });
}

void PartnerPublisher::Judge(ProfileId id, Dirt dirt) {
  if (!state().Owns(id)) return rankings_.Release(id);
  const PartnerVerdict before = entries_[id].verdict.value_or(PartnerVerdict());
  const std::optional<PartnerVerdict> judged =
      JudgePartner(state(), rankings_, id, entries_[id].verdict, margin());
  const PartnerVerdict after = judged.value_or(PartnerVerdict());
  DependOn(id, facts().profile(id).partner);

  std::optional<v1::Change::Kind> kind = KindOfChange(id, before, after);
  const bool loss = kind == v1::Change::partner_lost || kind == v1::Change::partner_changed;
  const bool declared = kind == v1::Change::relationship_declared ||
                        (loss && facts().profile(before.named()).status == v1::single);
  if (loss && !declared && MustWait(id, dirt)) return DependOn(id, before.named());
  holds().Release(id);

  const std::optional<RankWatch> watch = Watch(id, before, after);
  if (watch && watch->at_risk && !entries_[id].watch->at_risk) {
    kind = v1::Change::relationship_at_risk;
  }
  Write(id, judged, watch);

  v1::Change* change = kind ? Announce(id, *kind, dirt) : nullptr;
  if (!change) return;
  change->set_before(NameOf(before.named()));
  change->set_after(NameOf(after.named()));
  change->set_probability(after.probability);
  change->set_reason(Explain(state(), rankings_, id, after).sentence);
  if (declared) change->set_cause(v1::Change::declared);
  if (kind == v1::Change::relationship_at_risk) {
    change->set_reason("the declared partner has not ranked first for 14 days");
  }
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

std::optional<RankWatch> PartnerPublisher::Watch(ProfileId id, const PartnerVerdict& before,
                                                 const PartnerVerdict& after) {
  if (!watches_ || after.verdict != Kind::declared || after.candidate == kNobody ||
      state().graph().TooLarge(id)) {
    return std::nullopt;
  }
  const bool first = RanksFirst(state(), id, after.candidate);
  const std::optional<RankWatch>& known = entries_[id].watch;
  if (!known || before.named() != after.candidate) return RankWatch{first, facts().now()};
  if (before.status != after.status) {  // one change at a time
    Dirty(id);
    return known;
  }
  const RankWatch watch = known->After(first, facts().now());
  if (watch.due()) alarms_.emplace(*watch.due(), id);
  return watch;
}

void PartnerPublisher::Follow(ProfileId id) {
  const std::optional<PartnerVerdict>& verdict = entries_[id].verdict;
  rankings_.Follow(id, margin() > 0 && verdict && verdict->verdict == Kind::partner
                           ? verdict->candidate
                           : kNobody);
}

void PartnerPublisher::DependOn(ProfileId ego, ProfileId other) {
  if (state().names().Exists(other)) dependents_.emplace(other, ego);
}

void PartnerPublisher::Write(ProfileId id, const std::optional<PartnerVerdict>& after,
                             const std::optional<RankWatch>& watch) {
  Entry& entry = entries_[id];
  const std::optional<PartnerVerdict> before = std::exchange(entry.verdict, after);
  Follow(id);
  const bool same_watch = std::exchange(entry.watch, watch) == watch;
  if (!after) {
    if (before) Withdraw(NameOf(id));
    return;
  }
  const auto said = [](const PartnerVerdict& verdict) {
    return std::tuple(verdict.verdict, verdict.status, verdict.named(), verdict.runner_up);
  };
  if (before && said(*before) == said(*after) && same_watch &&
      std::abs(entry.published_probability - after->probability) < kProbabilityStep) {
    return;
  }

  entry.published_probability = after->probability;
  if (auto* record = Put<v1::PartnerVerdict>(NameOf(id), before.has_value()))
    Fill(id, *after, *record);
}

std::optional<v1::PartnerVerdict> PartnerPublisher::Describe(ProfileId id) const {
  std::optional<PartnerVerdict> verdict = entries_[id].verdict;
  if (!verdict || !MayHavePartnerVerdict(facts(), id)) return std::nullopt;
  if (!MayHavePartnerVerdict(facts(), verdict->runner_up)) verdict->runner_up = kNobody;
  if (verdict->named() != kNobody && !MayHavePartnerVerdict(facts(), verdict->named())) {
    verdict = {Kind::unsure, verdict->status};
  }
  v1::PartnerVerdict record;
  Fill(id, *verdict, record);
  return record;
}

void PartnerPublisher::Fill(ProfileId id, const PartnerVerdict& verdict,
                            v1::PartnerVerdict& record) const {
  const PartnerReasons reasons = Explain(state(), rankings_, id, verdict);
  record.set_ego(NameOf(id));
  record.set_candidate(NameOf(verdict.named()));
  record.set_probability(verdict.probability);
  record.set_verdict(verdict.verdict);
  record.set_status(verdict.status);
  record.set_reason(reasons.sentence);
  record.set_runner_up(NameOf(verdict.runner_up));
  if (reasons.lead) record.set_lead(*reasons.lead);
  record.mutable_groups_bridged()->Add(reasons.groups.begin(), reasons.groups.end());
  const std::optional<RankWatch>& watch = entries_[id].watch;
  if (!watch || verdict.verdict != Kind::declared) return;
  record.mutable_watch()->set_ranks_first(watch->first);
  *record.mutable_watch()->mutable_since() = ToTimestamp(watch->since);
  record.mutable_watch()->set_established(watch->established);
  record.mutable_watch()->set_at_risk(watch->at_risk);
}

}  // namespace kith
