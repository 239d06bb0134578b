// The facts, and the graph that follows from them. Events gather until Step() counts them in.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>

#include "state/facts.h"
#include "state/graph.h"
#include "state/interaction_ties.h"

namespace kith {

inline constexpr int kSizeClassesPerDoubling = 4;
inline constexpr int kSizeClasses = 10 * kSizeClassesPerDoubling + 1;

struct StateOptions {
  std::uint32_t max_ego = kDefaultMaxEgo;
  bool opt_in = false;
  // Whether the profile with that id is this replica's, and so is tracked. Unset, all are.
  std::function<bool(std::string_view)> owns{};
  TieOptions ties{};
};

// What one step changed.
struct StepChanges {
  const FactChanges& facts;  // its friendships include those ended by erasures
  const ProfileSet& circles;
  const ProfileSet& resized;  // they are in another size class
};

class State {
 public:
  State(StateOptions options, Time today);

  void Apply(const Event& event) { facts_.Apply(event); }

  // Makes the graph agree with the facts, and then tells `observe` what changed.
  void Step(absl::FunctionRef<void(const StepChanges&)> observe,
            Graph::Path path = Graph::Path::kCheaper);

  // Whether so many changes wait that a step now would save memory and cost little.
  bool Backlogged() const;

  // How many friends each profile has, in quarters of a doubling, up to 1,024. Whatever depends on
  // a friend's size can use this, and is then moved by few of that friend's events.
  std::span<const std::uint8_t> size_classes() const { return size_classes_; }

  // What a tie of the graph weighs: its interactions within the window, and at least 1.
  std::uint32_t Weight(ProfileId a, ProfileId b) const;
  // How many ties there are, in words, and how many were pruned.
  std::string DescribeTies() const;

  bool Owns(ProfileId id) const { return owned_[id]; }
  // Starts or stops keeping the circle of a profile that another replica owns.
  void Track(ProfileId id, bool tracked) { graph_.Track(id, tracked || Owns(id)); }

  // Read the two together only right after a step.
  const Facts& facts() const { return facts_; }
  const Graph& graph() const { return graph_; }
  const Names& names() const { return facts_.names(); }

  Facts& mutable_facts() { return facts_; }

 private:
  void EndFriendshipsOfErased(FactChanges& changes) const;
  void Reclassify(ProfileId id);

  Facts facts_;
  Graph graph_;
  std::optional<InteractionTies> interaction_ties_;  // in place of the friendships
  std::function<bool(std::string_view)> owns_;
  std::vector<bool> owned_;
  std::vector<std::uint8_t> size_classes_;
  ProfileSet touched_, resized_;
};

}  // namespace kith
