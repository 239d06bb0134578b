#include "study/pattern/ego_drawing.h"

#include <algorithm>
#include <numbers>

#include <fmt/format.h>

#include "study/pattern/shuffle.h"

namespace kith {
namespace {

using Position = std::complex<double>;

constexpr int kRounds = 300;
// Short of a full turn, since from a symmetric start ties end up running through the ego.
constexpr double kArc = 1.5 * std::numbers::pi;

// Around the ego in the order of a depth-first search, so that each group starts out together.
std::vector<Position> OnARing(const LocalGraph& ties) {
  std::vector<Position> places(ties.size());
  double turn = 0;
  std::vector<Slot> waiting;
  for (Slot first = 0; first < ties.size(); ++first) {
    for (waiting.push_back(first); !waiting.empty();) {
      const Slot s = waiting.back();
      waiting.pop_back();
      if (places[s] != 0.0) continue;
      places[s] = std::polar(1.0, kArc * turn++ / ties.size() - std::numbers::pi);
      waiting.insert(waiting.end(), ties[s].begin(), ties[s].end());
    }
  }
  return places;
}

// Friends repel each other, ties pull, and the ego holds each friend at arm's length. The pulls on
// one friend are averaged, so that a clique does not shrink to a dot.
void Relax(const LocalGraph& ties, std::vector<Position>& places) {
  constexpr double kRepulsion = 0.6, kTiePull = 0.9, kEgoRepulsion = 0.15;
  std::vector<Position> forces(places.size());
  for (int round = 0; round < kRounds; ++round) {
    for (Slot s = 0; s < ties.size(); ++s) {
      const auto away = [&](Position from) {
        return (places[s] - from) / std::max(std::norm(places[s] - from), 1e-4);
      };
      forces[s] = kEgoRepulsion * away(0) - places[s] / 2.0;
      for (const Position other : places) forces[s] += kRepulsion / ties.size() * away(other);
      for (const Slot t : ties[s]) {
        forces[s] += kTiePull * (places[t] - places[s]) / static_cast<double>(ties[s].size());
      }
    }
    const double stride = 0.1 * (kRounds - round) / kRounds;
    for (Slot s = 0; s < ties.size(); ++s) {
      places[s] += forces[s] * std::min(0.3, stride / std::max(std::abs(forces[s]), 1e-9));
    }
  }
}

}  // namespace

EgoLayout::EgoLayout(const State& state, ProfileId ego) {
  const FriendLists& lists = state.graph().lists();
  for (const Friend& other : lists[ego]) friends.push_back(other.id);
  ShuffleByName(state.names(), friends);
  friends.resize(std::min(friends.size(), kMaxDrawnFriends));

  BitMatrix rows(static_cast<Slot>(friends.size()));
  for (Slot s = 0; s < friends.size(); ++s) {
    for (Slot t = 0; t < s; ++t) {
      if (lists.Find(friends[s], friends[t]) != kNoSlot) rows.Flip(s, t);
    }
  }
  ties = LocalGraph::FromRows(std::move(rows));
  places = OnARing(ties);
  Relax(ties, places);
  double radius = 1e-9;
  for (const Position place : places) radius = std::max(radius, std::abs(place));
  for (Position& place : places) place /= radius;
}

std::string AsSvg(const EgoLayout& layout) {
  const auto at = [&](Slot s) { return Position(100, 100) + 92.0 * layout.places[s]; };
  const double dot = std::clamp(22 / std::sqrt(layout.ties.size() + 1.0), 2.0, 5.0);
  std::string spokes;
  std::string ties;
  std::string dots;
  for (Slot s = 0; s < layout.ties.size(); ++s) {
    spokes += fmt::format("M100 100L{:.1f} {:.1f}", at(s).real(), at(s).imag());
    for (const Slot t : layout.ties[s]) {
      if (t > s) break;
      ties += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", at(s).real(), at(s).imag(), at(t).real(),
                          at(t).imag());
    }
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"/>)", at(s).real(),
                        at(s).imag(), dot);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200" role="img">)"
      R"(<title>An ego and {} friends, with {} ties among them</title>)"
      R"(<path d="{}" stroke="#d9822b" stroke-opacity=".45" stroke-width="{:.2f}"/>)"
      R"(<path d="{}" stroke="#3f7fbf" stroke-opacity=".7" stroke-width="{:.2f}"/>)"
      R"(<g fill="#2f6aa5">{}</g><circle cx="100" cy="100" r="6" fill="#d9822b"/></svg>)",
      layout.ties.size(), layout.ties.ties(), spokes, dot / 6, ties,
      std::clamp(7 / std::sqrt(static_cast<double>(layout.ties.ties()) + 1), 0.2, 1.2), dots);
}

}  // namespace kith
