#include "study/town_judge.h"

#include <algorithm>

namespace kith {

TownJudge::TownJudge(const TownTruth& truth) {
  for (const auto& resident : truth.residents) {
    residents_[resident.id] = &resident;
    couples_[resident.id];
  }
  for (const auto& couple : truth.couples) {
    couples_[couple.a].push_back(&couple);
    couples_[couple.b].push_back(&couple);
  }
}

const TownTruth::Couple* TownJudge::CoupleOf(const std::string& id, Time time) const {
  for (const TownTruth::Couple* couple : couples_.at(id)) {
    if (couple->from <= time && time < couple->until.value_or(Time::max())) return couple;
  }
  return nullptr;
}

std::optional<bool> TownJudge::IsRight(const v1::Change& change) const {
  const Time time{std::chrono::seconds(change.time().seconds())};
  const auto with = [](const TownTruth::Couple* couple, const std::string& other) {
    return couple && (couple->a == other || couple->b == other);
  };
  switch (change.kind()) {
    case v1::Change::partner_found:
    case v1::Change::partner_changed:
      return with(CoupleOf(change.id(), time), change.after());
    case v1::Change::partner_lost:
      return std::ranges::any_of(couples_.at(change.id()), [&](const TownTruth::Couple* couple) {
        return with(couple, change.before()) && couple->until && couple->until <= time;
      });
    case v1::Change::household_joined:
    case v1::Change::household_left:
      return std::ranges::any_of(residents_.at(change.id())->upheavals, [&](Time moved) {
        return moved <= time && time - moved <= std::chrono::days(60);
      });
    default:
      return std::nullopt;
  }
}

}  // namespace kith
