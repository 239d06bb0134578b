#include "state/state.h"

#include <algorithm>
#include <bit>

namespace kith {
namespace {

constexpr std::size_t kBacklogChanges = 4'000'000;

}  // namespace

State::State(StateOptions options, Time today)
    : facts_(options.opt_in, today), graph_(options.max_ego), owns_(std::move(options.owns)) {
  if (!options.ties.from_interactions) return;
  interaction_ties_.emplace(options.ties.disparity);
  facts_.mutable_interactions().CountForTies(options.ties.window);
}

void State::Step(absl::FunctionRef<void(const StepChanges&)> observe, Graph::Path path) {
  facts_.Flush();
  for (ProfileId id = graph_.lists().size(); id < names().size(); ++id) {
    owned_.push_back(!owns_ || (names().Exists(id) && owns_(names()[id])));
    graph_.AddProfile(owned_.back());
  }
  FactChanges& changes = facts_.changes();
  for (const ProfileId id : changes.returns) {  // it may have had its number before its id
    owned_[id] = !owns_ || owns_(names()[id]);
    if (owned_[id]) graph_.Track(id, true);
  }
  if (interaction_ties_) {
    interaction_ties_->Follow(facts_);
  } else if (!changes.erasures.empty()) {
    EndFriendshipsOfErased(changes);
  }
  graph_.Apply(changes.friendships, touched_, path);
  size_classes_.resize(names().size());
  for (const FriendshipChange& change : changes.friendships) {
    Reclassify(change.a);
    Reclassify(change.b);
  }
  observe({changes, touched_, resized_});
  changes.Clear();
  touched_.Clear();
  resized_.Clear();
}

std::uint32_t State::Weight(ProfileId a, ProfileId b) const {
  if (interaction_ties_) return interaction_ties_->Weight(a, b);
  const Interactions::Contacts& contacts = facts_.interactions().Of(a);
  const auto found = contacts.find(b);
  return found == contacts.end() ? 1 : found->second.Both(kWindows.size() - 1);
}

std::string State::DescribeTies() const {
  const std::size_t ties = graph_.lists().friendships();
  if (!interaction_ties_) return fmt::format("{} friendships", ties);
  return fmt::format("{} ties, kept of {} pairs that interacted", ties, interaction_ties_->pairs());
}

void State::Reclassify(ProfileId id) {
  // Each doubling of the degree adds four bits to its fourth power.
  const std::uint64_t degree = std::clamp(graph_.lists().degree(id), 1U, 1024U);
  const auto size_class =
      static_cast<std::uint8_t>(std::bit_width(degree * degree * degree * degree) - 1);
  if (std::exchange(size_classes_[id], size_class) != size_class) resized_.Insert(id);
}

bool State::Backlogged() const {
  return facts_.changes().friendships.size() > kBacklogChanges + 4 * graph_.lists().friendships();
}

// Whatever this step said of an erased profile, its friendships from before the step end first. If
// it has returned since, the changes hold all that it has now.
void State::EndFriendshipsOfErased(FactChanges& changes) const {
  std::erase_if(changes.friendships, [&](const FriendshipChange& change) {
    return !names().Exists(change.a) || !names().Exists(change.b);
  });
  absl::flat_hash_set<ProfileId> done;
  std::vector<FriendshipChange> ended;
  for (const FactChanges::Erasure& erased : changes.erasures) {
    if (!done.insert(erased.id).second) continue;
    for (const Friend& other : graph_.lists()[erased.id]) {
      if (!done.contains(other.id)) ended.push_back({erased.id, other.id, -1});
    }
  }
  changes.friendships.insert(changes.friendships.begin(), ended.begin(), ended.end());
}

}  // namespace kith
