#include "study/town_truth.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "kith/v1/events.pb.h"

namespace kith {

EventLog Declarations(const TownTruth& truth) {
  EventLog events;
  const auto declare = [&](Time time, const std::string& id, std::string_view partner) {
    events.Add({.kind = Event::Kind::kRelationshipDeclared,
                .timed = true,
                .status = partner.empty() ? v1::single : v1::in_relationship,
                .stamp = {time, events.size() + 1},
                .id = id,
                .other = partner});
  };
  absl::flat_hash_set<std::string> coupled_at_first;
  for (const auto& [a, b, from, until] : truth.couples) {
    if (from < truth.start) coupled_at_first.insert({a, b});
    declare(from, a, b);
    declare(from, b, a);
    if (!until) continue;
    declare(*until, a, "");
    declare(*until, b, "");
  }
  for (const TownTruth::Resident& resident : truth.residents) {
    if (!coupled_at_first.contains(resident.id)) declare(truth.start, resident.id, "");
  }
  events.SortByStamp();
  return events;
}

bool MovedLately(const TownTruth::Resident& resident, Time time) {
  return std::ranges::any_of(resident.upheavals, [&](Time moved) {
    return moved <= time && time - moved <= std::chrono::days(60);
  });
}

}  // namespace kith
