#include "study/partner/transitions.h"

#include <algorithm>
#include <map>

#include "base/timestamp.h"
#include "stream/files/replay.h"

namespace kith {
namespace {

using std::chrono::days;

constexpr Duration kFollowUp = days(90);
constexpr Duration kEndingWindow = days(60);

void CountEndings(const State& state, const Labels& labels, Transitions& result) {
  const Time now = state.facts().now();
  for (const auto& entry : labels.spells()) {
    const Spell* const spell = labels.SpellAt(entry.first, now);
    if (!spell) continue;
    const ProfileId ego = state.names().Find(entry.first);
    const ProfileId partner = state.names().Find(spell->partner);
    if (!MayHavePartnerVerdict(state.facts(), ego) ||
        !MayHavePartnerVerdict(state.facts(), partner)) {
      continue;
    }
    const Spell* const later = labels.SpellAt(entry.first, now + kEndingWindow);
    if (!later) continue;  // the declaration was withdrawn, so how it went is unknown
    EndingRate& rate =
        RanksFirst(state, ego, partner) ? result.singled_out : result.not_singled_out;
    ++rate.couples;
    rate.ended += later == spell ? 0 : 1;
  }
}

// Notes how long after `from` the first change came that `names` the partner, if before `until`.
void Seek(std::span<const v1::Change* const> changes,
          const std::string& (v1::Change::*names)() const, const std::string& partner, Time from,
          Time until, TransitionScore& score) {
  ++score.declared;
  for (const v1::Change* change : changes) {
    const Time time = FromTimestamp(change->time()).value_or(Time());
    if ((change->*names)() != partner || time < from || time >= until) continue;
    score.delays.push_back(time - from);
    return;
  }
}

}  // namespace

std::optional<Transitions> StudyTransitions(const EventLog& events, const Labels& labels,
                                            EngineOptions options) {
  const auto first = std::ranges::find_if(events, &Event::timed);
  if (first == events.end()) return std::nullopt;
  const Time start = std::chrono::floor<days>(first->stamp.time) + days(1) -
                     Duration(1);  // the first day is history
  const Time end = std::prev(events.end())->stamp.time;
  const auto followed = [&](std::optional<Time> time) {
    return time > start && *time <= end - kFollowUp;
  };
  const auto moves = [&](const Spell& spell) {
    return !spell.partner.empty() && (followed(spell.from) || followed(spell.until));
  };
  if (std::ranges::none_of(labels.spells(), [&](const auto& entry) {
        return std::ranges::any_of(entry.second, moves);
      })) {
    return std::nullopt;
  }

  Transitions result;
  Time next_look = first->stamp.time;
  const auto look = [&](const Engine& engine) {
    const State& state = engine.state();
    if (state.facts().now() < next_look || state.facts().now() + kEndingWindow > end) return;
    CountEndings(state, labels, result);
    next_look = state.facts().now() + kEndingWindow;
  };
  options.households = options.patterns = options.spectrum = false;
  Replay replay(options, {.every = days(1), .changes_after = start, .after_period = look},
                kEarliestTime);
  for (const Event& event : events) replay.Apply(event);
  replay.Finish();

  std::map<std::string, std::vector<const v1::Change*>> by_ego;
  for (const v1::Change& change : replay.changes()) {
    by_ego[change.id()].push_back(&change);
    const std::optional<bool> right = labels.IsRight(change);
    TransitionScore& score =
        change.kind() == v1::Change::partner_lost ? result.endings : result.beginnings;
    score.said += right ? 1 : 0;
    score.right += right.value_or(false) ? 1 : 0;
  }
  const State& state = replay.engine().state();
  for (const auto& [id, spells] : labels.spells()) {
    for (const Spell& spell : spells) {
      const auto allowed = [&](const std::string& name) {
        return MayHavePartnerVerdict(state.facts(), state.names().Find(name));
      };
      if (!allowed(id) || !allowed(spell.partner)) continue;
      const Time until = spell.until.value_or(Time::max());
      if (followed(spell.from)) {
        Seek(by_ego[id], &v1::Change::after, spell.partner, *spell.from, until, result.beginnings);
      }
      if (followed(spell.until)) {
        Seek(by_ego[id], &v1::Change::before, spell.partner, until, Time::max(), result.endings);
      }
    }
  }
  return result;
}

}  // namespace kith
