#include "tests/support/model.h"

#include <algorithm>

#include <absl/strings/str_split.h>

#include "stream/codec/decoder.h"

namespace kith {
namespace {

using Set = std::set<std::string>;
using Lists = std::map<std::string, Set>;

Set Both(const Set& a, const Set& b) {
  Set both;
  std::ranges::set_intersection(a, b, std::inserter(both, both.end()));
  return both;
}

// The ego's friends, and the ties among them.
Lists CircleOf(const Lists& friends, const std::string& ego) {
  Lists circle;
  for (const std::string& v : friends.at(ego)) circle[v] = Both(friends.at(ego), friends.at(v));
  return circle;
}

std::vector<std::pair<std::string, std::string>> DispersedPairs(const Lists& circle,
                                                                const std::string& v) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& s : circle.at(v)) {
    for (const std::string& t : circle.at(v)) {
      if (s < t && !circle.at(s).contains(t) && Both(circle.at(s), circle.at(t)).size() == 1) {
        pairs.emplace_back(s, t);
      }
    }
  }
  return pairs;
}

}  // namespace

void Model::Apply(const Event& event) {
  using enum Event::Kind;
  if (event.kind == kProfileDeleted) erased_.emplace(event.id);
  if ((event.kind != kFriendshipCreated && event.kind != kFriendshipRemoved) ||
      event.id == event.other) {
    return;
  }
  auto& fact = friendships_[{std::string(std::min(event.id, event.other)),
                             std::string(std::max(event.id, event.other))}];
  fact = std::max(fact, {event.stamp, event.kind == kFriendshipCreated});
}

Lists Model::Friends() const {
  Lists friends;
  for (const auto& [pair, fact] : friendships_) {
    if (!fact.second || erased_.contains(pair.first) || erased_.contains(pair.second)) continue;
    friends[pair.first].insert(pair.second);
    friends[pair.second].insert(pair.first);
  }
  return friends;
}

TieTable Model::Ties(std::size_t max_ego) const {
  const Lists friends = Friends();
  TieTable ties;
  for (const auto& [ego, list] : friends) {
    const Lists circle = CircleOf(friends, ego);
    for (const std::string& v : list) {
      ties[{ego, v}] = {circle.at(v).size(),
                        list.size() > max_ego ? -1 : DispersedPairs(circle, v).size()};
    }
  }
  return ties;
}

std::map<std::string, double> Model::RecursiveDispersion(const std::string& ego) const {
  const Lists circle = CircleOf(Friends(), ego);
  std::map<std::string, double> x;
  for (const auto& entry : circle) x[entry.first] = 1;
  for (int round = 0; round < 3; ++round) {
    std::map<std::string, double> next;
    for (const auto& [v, common] : circle) {
      double sum = 0;
      for (const std::string& w : common) sum += x[w] * x[w];
      for (const auto& [s, t] : DispersedPairs(circle, v)) sum += 2 * x[s] * x[t];
      next[v] = common.empty() ? 0 : sum / static_cast<double>(common.size());
    }
    x = next;
  }
  return x;
}

TieTable TiesOf(const State& state) {
  TieTable ties;
  const Graph& graph = state.graph();
  for (ProfileId ego = 0; ego < graph.lists().size(); ++ego) {
    for (Slot slot = 0; graph.Tracks(ego) && slot < graph.lists().degree(ego); ++slot) {
      const TieCounts tie = graph.circle(ego).counts()[slot];
      ties[{state.names()[ego], state.names()[graph.lists()[ego][slot].id]}] = {
          tie.embeddedness, graph.TooLarge(ego) ? -1 : static_cast<int>(tie.dispersion)};
    }
  }
  return ties;
}

EventLog Friendships(std::string_view lists) {
  EventLog events;
  for (const auto list : absl::StrSplit(std::string(lists), ' ', absl::SkipEmpty())) {
    const std::vector<std::string> ids = absl::StrSplit(list, absl::ByAnyChar(":,"));
    for (std::size_t i = 1; i < ids.size(); ++i) {
      events.Add({.kind = Event::Kind::kFriendshipCreated,
                  .stamp = {.position = events.size() + 1},
                  .id = ids[0],
                  .other = ids[i]});
    }
  }
  return events;
}

void Step(State& state, Graph::Path path) {
  state.Step([](const StepChanges&) {}, path);
}

State StateOf(std::string_view lists) {
  State state({}, Time());
  ApplyAll(state, Friendships(lists));
  Step(state);
  return state;
}

EventLog Script::operator()(const std::vector<std::string>& lines) {
  EventDecoder decoder;
  EventLog events;
  for (std::string line : lines) {
    std::ranges::replace(line, '\'', '"');
    Event event = decoder.FromJson(line).value();
    event.stamp.position = ++position_;
    events.Add(event);
  }
  return events;
}

}  // namespace kith
