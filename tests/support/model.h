// The obvious version of what state/ does, straight from the definitions.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "state/state.h"
#include "stream/files/event_log.h"

namespace kith {

// Embeddedness and dispersion by {ego, friend}. The dispersion of a hub's ties is -1.
using TieTable = std::map<std::pair<std::string, std::string>, std::pair<int, int>>;

class Model {
 public:
  void Apply(const Event& event);

  std::map<std::string, std::set<std::string>> Friends() const;
  TieTable Ties(std::size_t max_ego = kDefaultMaxEgo) const;
  std::map<std::string, double> RecursiveDispersion(const std::string& ego) const;

 private:
  std::map<std::pair<std::string, std::string>, std::pair<Stamp, bool>> friendships_;
  std::set<std::string> erased_;
};

// The same table, from the real thing.
TieTable TiesOf(const State& state);

// Friendships written as "a:b,c d:e", which means a-b, a-c and d-e.
EventLog Friendships(std::string_view lists);

// Backstrom and Kleinberg's example, Zachary's karate club, and four small households.
inline constexpr std::string_view kBk =
    "u:a,b,c,d,e,f,g,h,i,j,k a:b,c b:c,d,e,f c:d,f,h d:f e:f f:h h:j,k i:j,k j:k";
inline constexpr std::string_view kKarate =
    "0:1,2,3,4,5,6,7,8,10,11,12,13,17,19,21,31 1:2,3,7,13,17,19,21,30 2:3,7,8,9,13,27,28,32 "
    "3:7,12,13 4:6,10 5:6,10,16 6:16 8:30,32,33 9:33 13:33 14:32,33 15:32,33 18:32,33 19:33 "
    "20:32,33 22:32,33 23:25,27,29,32,33 24:25,27,31 25:31 26:29,33 27:33 28:31,33 29:32,33 "
    "30:32,33 31:32,33 32:33";
inline constexpr std::string_view kHome = "0:1,3,4 1:3,4,5 2:4,5 3:4 5:6,7 6:7";

void Step(State& state, Graph::Path path = Graph::Path::kCheaper);
State StateOf(std::string_view lists);

// Lines of JSON events, with ' for ", that feed anything with an Apply().
class Script {
 public:
  EventLog operator()(const std::vector<std::string>& lines);

 private:
  std::uint64_t position_ = 1'000'000;  // after those of Friendships()
};

template <class Target>
void ApplyAll(Target& target, const EventLog& events) {
  for (const Event& event : events) target.Apply(event);
}

}  // namespace kith
