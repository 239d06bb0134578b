// Replays a history day by day, with its declarations hidden, and compares the changes with them.
#pragma once

#include <vector>

#include "stream/engine/options.h"
#include "stream/files/event_log.h"
#include "study/labels.h"

namespace kith {

struct TransitionScore {
  // Declared transitions that were followed for 90 days more, and how late each one noticed was.
  std::size_t declared = 0;
  std::vector<Duration> delays;
  // Kith's changes of this kind about people who had declared something, and how many were right.
  std::size_t said = 0, right = 0;
};

struct EndingRate {
  std::size_t couples = 0, ended = 0;
};

struct Transitions {
  TransitionScore beginnings, endings;
  // Within 60 days, by whether recursive dispersion ranked the partner first. It looks every 60
  // days, at egos that can be followed for all 60.
  EndingRate singled_out, not_singled_out;
};

// `events` must be in the order of their stamps. Nullopt if no relationship begins or ends while
// they go on.
std::optional<Transitions> StudyTransitions(const EventLog& events, const Labels& labels,
                                            EngineOptions options);

}  // namespace kith
