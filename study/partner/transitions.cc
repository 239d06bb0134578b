#include "study/partner/transitions.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/timestamp.h"
#include "stream/files/replay.h"
#include "study/partner/outcomes.h"

namespace kith {
namespace {

using std::chrono::days;

// A transition counts as found only so soon, and counts at all only if it was followed for as long.
constexpr std::array<Duration, 2> kDeadlines = {days(90), days(180)};
constexpr Duration kEndingWindow = days(60);

// A change of whom an ego's verdict names.
struct Move {
  Time time;
  std::string before, after;
};
using Moves = std::map<std::string, std::vector<Move>>;  // by ego

// Leaves out what a new model did, as an alert would.
Moves MovesOf(std::span<const v1::Change> changes, bool closest_too) {
  Moves all;
  for (const v1::Change& change : changes) {
    const bool wanted = change.kind() <= v1::Change::partner_lost ||
                        (closest_too && change.kind() == v1::Change::closest_changed);
    if (!wanted || change.cause() == v1::Change::model) continue;
    std::vector<Move>& moves = all[change.id()];
    const Time time = FromTimestamp(change.time()).value_or(Time());
    if (moves.empty() || moves.back().time != time) moves.push_back({time, change.before(), ""});
    moves.back().after = change.after();
    if (moves.back().before == moves.back().after) moves.pop_back();  // from `closest` to `partner`
  }
  return all;
}

struct TransitionScore {
  std::string Row(std::string_view name) {
    std::ranges::sort(delays);
    return fmt::format(
        "| {} | {} | {} | {} | {} |\n", name, Share(found[0], followed[0]),
        Share(found[1], followed[1]), Share(right, said),
        delays.empty() ? "undefined" : fmt::format("{} days", delays[delays.size() / 2] / days(1)));
  }

  std::array<std::size_t, kDeadlines.size()> followed{}, found{};
  std::vector<Duration> delays;  // of those found within the longer deadline
  // Kith's changes of this kind about people who had declared something, and how many were right.
  std::size_t said = 0, right = 0;
};

struct EndingRate {
  std::size_t couples = 0, ended = 0;
};

class TransitionStudy {
 public:
  TransitionStudy(const Labels& labels, const PartnerEvaluation& plan, Time first, Time last)
      : labels_(labels),
        plan_(plan),
        first_(first),
        history_until_(std::chrono::floor<days>(first) + days(1) - Duration(1)),
        last_(last),
        next_look_(first),
        replay_({.households = false,
                 .patterns = false,
                 .spectrum = false,
                 .models = {plan.model},
                 .partnered_share = plan.partnered_share},
                {.every = days(1),
                 .changes_after = history_until_,
                 .after_period = [this](const Engine& engine) { CountEndings(engine.state()); }},
                last) {}

  bool HasTransitions() const {
    const auto moves = [&](const Spell& spell) {
      return !spell.partner.empty() && (IsFollowed(spell.from, kDeadlines.front()) ||
                                        IsFollowed(spell.until, kDeadlines.front()));
    };
    return std::ranges::any_of(labels_.spells(), [&](const auto& entry) {
      return std::ranges::any_of(entry.second, moves);
    });
  }

  void Run(const EventLog& events) {
    EventLog told = labels_.Declarations([&](std::string_view id) { return IsTold(id); });
    told.SortByStamp();
    auto next = told.begin();
    for (const Event& event : events) {
      for (; event.stamp.time >= first_ && next != told.end() && next->stamp <= event.stamp;
           ++next) {
        Event declaration = *next;
        declaration.stamp.time = std::max(declaration.stamp.time, first_);
        replay_.Apply(declaration);
      }
      replay_.Apply(event);
    }
    replay_.Finish();
  }

  std::string Report() const {
    const Models& models = replay_.engine().options().models;
    std::string text = fmt::format(
        "# Transitions\n\n{} Changes with the cause `model` are left out.\n\n"
        "| Transition | Recall in 90 days | Recall in 180 days | Precision | Median delay |\n"
        "| --- | --- | --- | --- | --- |\n",
        plan_.model ? fmt::format("The {} model, replayed day by day.",
                                  plan_.model == PartnerModel::Default() ? "default" : "given")
                    : fmt::format("Replayed day by day. Kith learned from the declarations of one "
                                  "person in {}, and is tested on the others.",
                                  plan_.folds.count));
    if (models.PartnersOrDefault()->calibrated()) text += Rows(false);
    return text + Rows(true) +
           fmt::format(
               "\nRelationships that ended within 60 days, by recursive dispersion:\n\n"
               "- The partner ranked first: {}\n- The partner did not: {}\n\n"
               "That is an association in a population, and no forecast for one couple.\n",
               Share(singled_out_.ended, singled_out_.couples),
               Share(not_singled_out_.ended, not_singled_out_.couples));
  }

 private:
  bool IsTold(std::string_view id) const {
    return !plan_.model && !id.empty() && StableHash(id) % plan_.folds.count == 0;
  }
  bool IsFollowed(std::optional<Time> time, Duration span) const {
    return time > history_until_ && *time <= last_ - span;
  }
  bool MayBeNamed(const std::string& id) const {
    const State& state = replay_.engine().state();
    return MayHavePartnerVerdict(state.facts(), state.names().Find(id));
  }

  // Every 60 days, of egos that can be followed for all of the next 60.
  void CountEndings(const State& state) {
    const Time now = state.facts().now();
    if (now < next_look_ || now + kEndingWindow > last_) return;
    next_look_ = now + kEndingWindow;
    for (const auto& entry : labels_.spells()) {
      const Spell* const spell = labels_.SpellAt(entry.first, now);
      // If the declaration was withdrawn, how it went is unknown.
      const Spell* const later = labels_.SpellAt(entry.first, now + kEndingWindow);
      if (!spell || !later || !MayBeNamed(entry.first) || !MayBeNamed(spell->partner)) continue;
      const bool first =
          RanksFirst(state, state.names().Find(entry.first), state.names().Find(spell->partner));
      EndingRate& rate = first ? singled_out_ : not_singled_out_;
      ++rate.couples;
      rate.ended += later == spell ? 0 : 1;
    }
  }

  std::string Rows(bool closest_too) const {
    Moves moves = MovesOf(replay_.changes(), closest_too);
    TransitionScore beginnings;
    TransitionScore endings;
    for (const auto& [id, spells] : labels_.spells()) {
      const auto told_of = [&](const Spell& spell) { return IsTold(spell.partner); };
      if (IsTold(id) || !MayBeNamed(id) || std::ranges::any_of(spells, told_of)) continue;
      for (const auto& [time, before, after] : moves[id]) {
        const std::optional<bool> right = labels_.IsRight(id, time, before, after);
        TransitionScore& score = after.empty() ? endings : beginnings;
        score.said += right ? 1 : 0;
        score.right += right.value_or(false) ? 1 : 0;
      }
      for (const Spell& spell : spells) {
        if (!MayBeNamed(spell.partner)) continue;
        Seek(moves[id], &Move::after, spell.partner, spell.from, spell.until, beginnings);
        Seek(moves[id], &Move::before, spell.partner, spell.until, std::nullopt, endings);
      }
    }
    const std::string_view by = closest_too ? "`partner` or `closest`" : "`partner`";
    return beginnings.Row(fmt::format("A relationship begins, by {}", by)) +
           endings.Row(fmt::format("A relationship ends, by {}", by));
  }

  // Looks for the first move from `from` on, and before `until`, that has the partner on that side.
  void Seek(std::span<const Move> moves, std::string Move::* side, const std::string& partner,
            std::optional<Time> from, std::optional<Time> until, TransitionScore& score) const {
    if (!IsFollowed(from, kDeadlines.front())) return;
    const auto move = std::ranges::find_if(moves, [&](const Move& some) {
      return some.*side == partner && some.time >= *from && some.time < until.value_or(Time::max());
    });
    const Duration delay = move == moves.end() ? Duration::max() : move->time - *from;
    if (delay <= kDeadlines.back()) score.delays.push_back(delay);
    for (std::size_t i = 0; i < kDeadlines.size() && IsFollowed(from, kDeadlines[i]); ++i) {
      ++score.followed[i];
      score.found[i] += delay <= kDeadlines[i] ? 1 : 0;
    }
  }

  const Labels& labels_;
  const PartnerEvaluation& plan_;
  Time first_, history_until_, last_, next_look_;
  EndingRate singled_out_,
      not_singled_out_;  // by whether recursive dispersion ranks the partner first
  Replay replay_;
};

}  // namespace

std::optional<std::string> EvaluateTransitions(const EventLog& events, const Labels& labels,
                                               const PartnerEvaluation& plan) {
  const auto first = std::ranges::find_if(events, &Event::timed);
  if (first == events.end()) return std::nullopt;
  TransitionStudy study(labels, plan, first->stamp.time, std::prev(events.end())->stamp.time);
  if (!study.HasTransitions()) return std::nullopt;
  study.Run(events);
  return study.Report();
}

}  // namespace kith
