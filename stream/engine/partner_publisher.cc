#include "stream/engine/partner_publisher.h"

#include <cmath>

#include "base/check.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "infer/partner/scorecard.h"

namespace kith {
namespace {

using Kind = PartnerVerdict::Kind;

// Of the partner, whether predicted or declared.
std::optional<v1::Change::Kind> KindOfChange(const PartnerVerdict& before,
                                             const PartnerVerdict& after) {
  const bool own_word = before.verdict == Kind::declared || after.verdict == Kind::declared;
  if (before.status != after.status ||
      (own_word && (before.partner() != after.partner() || before.verdict != after.verdict))) {
    return v1::Change::relationship_declared;
  }
  if (before.partner() == after.partner()) return std::nullopt;
  if (before.partner() == kNobody) return v1::Change::partner_found;
  return after.partner() == kNobody ? v1::Change::partner_lost : v1::Change::partner_changed;
}

}  // namespace

PartnerPublisher::PartnerPublisher(State& state, const EngineOptions& options,
                                   v1::Scorecard scorecard)
    : Publisher(Topic::kPartners, state, options),
      tracked_(state),
      watches_(options.publish_at_risk),
      rankings_(state, options.models.PartnersOrDefault()),
      model_(StableHash(rankings_.model().name())),
      scorecard_(std::move(scorecard)),
      entries_(state.names().size()) {}

void PartnerPublisher::Adopt(std::shared_ptr<const PartnerModel> model) {
  model_ = StableHash(model->name());
  old_rankings_.emplace(tracked_, rankings_.shared_model());
  rankings_.Adopt(std::move(model));
  StartSweep();
}

bool PartnerPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::PartnerVerdict&>(value);
  const ProfileId id = NumberOf(record.ego());
  if (!state().names().Exists(id)) return false;
  Entry& entry = entries_[id];
  if (record.has_probability()) entry.published_probability = record.probability();
  entry.verdict = {record.verdict(), record.status(), NumberOf(record.candidate()),
                   entry.published_probability, NumberOf(record.runner_up())};
  entry.model = StableHash(record.model());
  Follow(id);
  if (const auto& watch = record.watch(); record.has_watch()) {
    entry.watch = {watch.ranks_first(), FromTimestamp(watch.since()).value_or(Time()),
                   watch.established(), watch.at_risk()};
  }
  return true;
}

void PartnerPublisher::Mark(const StepChanges& changes, Cause cause) {
  entries_.resize(state().names().size());
  if (dirty().empty()) released_.clear();
  rankings_.Notice(
      changes, [&](ProfileId id) { Dirty(id, cause); },
      [&](ProfileId id) { Dirty(id, AsDeclared(cause)); });
  if (old_rankings_) old_rankings_->Notice(changes, [](ProfileId) {}, [](ProfileId) {});
  for (const ProfileId id : changes.facts.standings) DirtyDependents(id, cause);
  for (const ProfileId id : changes.facts.declarations) DirtyDependents(id, AsDeclared(cause));
  for (const ProfileId id : changes.facts.released) released_[id] = dirty().pushed();
  for (; !alarms_.empty() && alarms_.begin()->first <= facts().now();
       alarms_.erase(alarms_.begin())) {
    Dirty(alarms_.begin()->second, cause);
  }
}

void PartnerPublisher::DirtyDependents(ProfileId id, Cause cause) {
  auto entry = dependents_.lower_bound({id, 0});
  for (; entry != dependents_.end() && entry->first == id; entry = dependents_.erase(entry)) {
    Dirty(entry->second, cause);
  }
}

void PartnerPublisher::Prepare(std::span<const ProfileId> ids) {
  rankings_.Refresh(ids, [&](ProfileId ego, ProfileId candidate) {
    Dirty(ego, std::max(Cause::kModel, dirty()[candidate].cause));
  });
}

void PartnerPublisher::Judge(ProfileId id, DirtyMark mark) {
  if (!state().Owns(id)) {
    if (old_rankings_) old_rankings_->Forget(id);
    return rankings_.Release(id);
  }
  Entry& entry = entries_[id];
  const PartnerVerdict before = entry.verdict.value_or(PartnerVerdict());
  // The margin is for scores that waver, and keeps nothing that another model said.
  const std::optional<PartnerVerdict> judged = JudgePartner(
      state(), rankings_, id, entry.model == model_ ? entry.verdict : std::nullopt, margin());
  const PartnerVerdict after = judged.value_or(PartnerVerdict());
  DependOn(id, facts().profile(id).partner);

  const bool differs = before.partner() != after.partner() || before.closest() != after.closest();
  Cause cause = differs && announces() && mark.ambiguous() && !OldModelAgrees(id, after)
                    ? Cause::kModel
                    : mark.cause;
  const bool news = IsNews(id, before, after);
  std::optional<v1::Change::Kind> kind = KindOfChange(before, after);
  const bool loss = news && before.named() != kNobody && before.named() != after.named();
  if (kind == v1::Change::relationship_declared ||
      (loss && rankings_.ProspectOf(id, before.named()) == Prospect::kRuledOut)) {
    cause = AsDeclared(cause);
  } else if (loss && MustHold(id, cause)) {
    return DependOn(id, before.named());
  }
  waits().End(id);

  if (news && announces() && after.verdict == Kind::declared) ScoreDeclaration(id, after);
  entry.best = rankings_[id].best.id;
  const std::optional<RankWatch> watch = Watch(id, before, after);
  if (watch && watch->at_risk && !entry.watch->at_risk) kind = v1::Change::relationship_at_risk;
  Write(id, judged, watch);
  if (news) Report(id, before, after, kind, cause);
}

bool PartnerPublisher::OldModelAgrees(ProfileId id, const PartnerVerdict& after) {
  const std::optional<PartnerVerdict>& published = entries_[id].verdict;
  old_rankings_->Follow(id, published ? published->named() : kNobody);
  old_rankings_->Refresh({&id, 1}, [](ProfileId, ProfileId) {});
  const PartnerVerdict old =
      JudgePartner(state(), *old_rankings_, id, published, margin()).value_or(PartnerVerdict());
  return old.partner() == after.partner() && old.closest() == after.closest();
}

// Erasure and opting out must never look like a break-up. The facts decide this, not the event, so
// it holds after a restart too. Nor is it news that someone may be named again.
bool PartnerPublisher::IsNews(ProfileId id, const PartnerVerdict& before,
                              const PartnerVerdict& after) {
  const auto just_released = [&](ProfileId other) {
    const auto found = released_.find(other);
    return found != released_.end() && dirty().popped() <= found->second;
  };
  return MayHavePartnerVerdict(facts(), id) &&
         (before.named() == kNobody || MayHavePartnerVerdict(facts(), before.named())) &&
         (before.named() != kNobody || (!just_released(id) && !just_released(after.named()))) &&
         (after.verdict != Kind::too_large || before.status != after.status);
}

// One friend is let go before another is taken up, so each `before` is the last change's `after`.
void PartnerPublisher::Report(ProfileId id, const PartnerVerdict& before,
                              const PartnerVerdict& after, std::optional<v1::Change::Kind> kind,
                              Cause cause) {
  const auto announce = [&](v1::Change::Kind what, ProfileId from, ProfileId to) {
    v1::Change* const change = Announce(id, what, cause);
    if (!change) return change;
    change->set_before(NameOf(from));
    change->set_after(NameOf(to));
    if (after.probability) change->set_probability(*after.probability);
    change->set_reason(Explain(state(), rankings_, id, after).sentence);
    return change;
  };
  const auto announce_closest = [&] {
    if (before.closest() == after.closest()) return;
    v1::Change* change = announce(v1::Change::closest_changed, before.closest(), after.closest());
    if (change && after.verdict == Kind::partner) change->set_reason("a partner takes that place");
  };

  if (before.closest() != kNobody) announce_closest();
  if (v1::Change* change = kind ? announce(*kind, before.partner(), after.partner()) : nullptr) {
    if (kind == v1::Change::relationship_at_risk) {
      change->set_reason("the declared partner has not ranked first for 14 days");
    } else if (kind == v1::Change::relationship_declared) {
      change->set_status_before(before.status);
      change->set_status_after(after.status);
      change->set_reason(fmt::format("declared {}", v1::RelationshipStatus_Name(after.status)));
    } else if (after.verdict == Kind::closest) {
      change->set_reason("only a closest friend stands out");
    }
  }
  if (before.closest() == kNobody) announce_closest();
}

void PartnerPublisher::ScoreDeclaration(ProfileId id, const PartnerVerdict& after) {
  const Entry& entry = entries_[id];
  if (!entry.verdict) return;
  PartnerVerdict predicted = *entry.verdict;
  if (predicted.verdict == Kind::declared) {
    if (predicted.candidate == after.candidate) return;
    predicted = {};  // only the ranking had anything to say
  }
  // An `unsure` record names nobody, so after a restart the ranking of now stands in.
  if (predicted.candidate == kNobody) {
    predicted.candidate = entry.best != kNobody ? entry.best : rankings_[id].best.id;
  }
  Score(predicted, after.candidate, scorecard_);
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
    Dirty(id, Cause::kGraph);
    return known;
  }
  const RankWatch watch = known->After(first, facts().now());
  if (watch.due()) alarms_.emplace(*watch.due(), id);
  return watch;
}

void PartnerPublisher::Follow(ProfileId id) {
  const std::optional<PartnerVerdict>& verdict = entries_[id].verdict;
  const bool may_stay = margin() > 0 && verdict && verdict->verdict != Kind::declared;
  rankings_.Follow(id, may_stay ? verdict->named() : kNobody);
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
  const double moved = entry.published_probability.value_or(-1) - after->probability.value_or(-1);
  if (before && said(*before) == said(*after) && same_watch && entry.model == model_ &&
      std::abs(moved) < kProbabilityStep) {
    return;
  }

  KITH_CHECK(MayHavePartnerVerdict(facts(), id));
  for (const ProfileId named : {after->named(), after->runner_up}) {
    KITH_CHECK(named == kNobody || MayHavePartnerVerdict(facts(), named));
  }
  entry.model = model_;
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
  if (verdict.probability) record.set_probability(*verdict.probability);
  record.set_model(rankings_.model().name());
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
