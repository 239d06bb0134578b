// Replays a history day by day, with declarations hidden, and compares the changes with them.
#pragma once

#include <optional>
#include <string>

#include "stream/files/event_log.h"
#include "study/partner/evaluation.h"

namespace kith {

// As Markdown. With no model in the plan, Kith is told the declarations of one fold of the people,
// learns from them as it goes, and is tested on the others. `events` must be in the order of their
// stamps. Nullopt if no relationship begins or ends while they go on.
std::optional<std::string> EvaluateTransitions(const EventLog& events, const Labels& labels,
                                               const PartnerEvaluation& plan);

}  // namespace kith
