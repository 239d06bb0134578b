#include "study/labels.h"

#include <algorithm>

#include "infer/partner/sample.h"
#include "infer/withheld.h"

namespace kith {

absl::StatusOr<Labels> Labels::Read(const EventFiles& input, Visit visit,
                                    absl::FunctionRef<absl::Status(Visit)> more) {
  EventFiles tables = input;
  EventFiles rest = input;
  std::erase_if(tables.files, [](const auto& file) { return file.role != FileRole::kCouples; });
  std::erase_if(rest.files, [](const auto& file) { return file.role == FileRole::kCouples; });
  Labels labels;
  KITH_RETURN_IF_ERROR(ReadEvents(tables, [&](const Event& event) { labels.Take(event, true); }));
  const auto take = [&](const Event& event) {
    if (!labels.Take(event, false)) visit(event);
  };
  KITH_RETURN_IF_ERROR(ReadEvents(rest, take));
  KITH_RETURN_IF_ERROR(more(take));
  labels.Finish();
  return labels;
}

bool Labels::Take(const Event& event, bool from_table) {
  if (event.kind == Event::Kind::kHouseholdDeclared) {
    auto& known = households_[std::string(event.id)];
    known = std::max(known, {event.stamp, std::string(event.label)});
    return true;
  }
  if (event.kind != Event::Kind::kRelationshipDeclared) return false;
  const bool names_partner = event.status > v1::single && event.other != event.id;
  declarations_[std::string(event.id)].push_back({event.stamp, event.timed, from_table,
                                                  event.status,
                                                  std::string(names_partner ? event.other : "")});
  return true;
}

void Labels::Finish() {
  for (auto& [id, declarations] : declarations_) {
    std::ranges::stable_sort(declarations, {}, &Declaration::stamp);
    std::vector<Spell>& spells = spells_[id];
    for (const Declaration& declaration : declarations) {
      const bool open = !spells.empty() && !spells.back().until;
      const bool usable = declaration.status == v1::single || !declaration.partner.empty();
      if (open && usable && spells.back().partner == declaration.partner) {
        spells.back().status = declaration.status;
        continue;
      }
      if (open) spells.back().until = declaration.stamp.time;
      const std::optional<Time> from =
          declaration.timed ? std::optional(declaration.stamp.time) : std::nullopt;
      if (usable) spells.push_back({declaration.partner, declaration.status, from, std::nullopt});
    }
  }
}

std::vector<LabelledEgo> Labels::Egos(const State& state) const {
  std::vector<LabelledEgo> egos;
  for (const auto& [name, spells] : spells_) {
    const ProfileId id = state.names().Find(name);
    if (spells.empty() || spells.back().until || !MayHavePartnerVerdict(state.facts(), id)) {
      continue;
    }
    const Spell& spell = spells.back();
    const ProfileId partner = state.names().Find(spell.partner);
    if (partner != kNobody && !MayHavePartnerVerdict(state.facts(), partner)) continue;
    egos.push_back({id, partner, &spell, HashOfCouple(name, spell.partner),
                    declarations_.at(name).back().from_table});
  }
  std::ranges::stable_sort(egos, {}, &LabelledEgo::couple);
  return egos;
}

const Spell* Labels::SpellAt(std::string_view id, Time time) const {
  const auto found = spells_.find(id);
  if (found == spells_.end()) return nullptr;
  const auto spell =
      std::ranges::find_if(found->second, [&](const Spell& known) { return known.Covers(time); });
  return spell == found->second.end() ? nullptr : &*spell;
}

EventLog Labels::Declarations(absl::FunctionRef<bool(std::string_view)> wanted) const {
  EventLog events;
  for (const auto& [id, declarations] : declarations_) {
    if (!wanted(id)) continue;
    for (const Declaration& declaration : declarations) {
      events.Add({.kind = Event::Kind::kRelationshipDeclared,
                  .timed = declaration.timed,
                  .status = declaration.status,
                  .stamp = declaration.stamp,
                  .id = id,
                  .other = declaration.partner});
    }
  }
  return events;
}

bool Labels::has_couples() const {
  return std::ranges::any_of(spells_, [](const auto& entry) {
    return std::ranges::any_of(entry.second,
                               [](const Spell& spell) { return !spell.partner.empty(); });
  });
}

absl::Status Labels::RequireSome() const {
  if (has_couples() || has_households()) return absl::OkStatus();
  return Failure(
      "no profile has a known partner or household: give --couples or --households, or events that "
      "declare them");
}

std::string_view Labels::HouseholdOf(const std::string& id) const {
  const auto found = households_.find(id);
  return found == households_.end() ? std::string_view() : found->second.second;
}

std::optional<bool> Labels::AreHousemates(const std::string& a, const std::string& b) const {
  if (HouseholdOf(a).empty() || HouseholdOf(b).empty()) return std::nullopt;
  return HouseholdOf(a) == HouseholdOf(b);
}

std::optional<bool> Labels::IsRight(const std::string& id, Time time, const std::string& before,
                                    const std::string& after) const {
  const Spell* const current = SpellAt(id, time);
  if (!current) return std::nullopt;
  if (!after.empty()) return current->partner == after;
  return current->partner != before &&
         std::ranges::any_of(spells_.find(id)->second, [&](const Spell& spell) {
           return spell.partner == before && spell.until && spell.until <= time;
         });
}

}  // namespace kith
