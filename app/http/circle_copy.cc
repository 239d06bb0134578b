#include "app/http/circle_copy.h"

#include <numeric>

#include "app/http/answers.h"
#include "infer/partner/louvain.h"
#include "state/recount.h"
#include "stream/engine/public_view.h"

namespace kith {
namespace {

constexpr std::uint32_t kMaxFriendsShown = 5'000;
constexpr std::uint32_t kMaxFriendsBuilt = 2'000;  // of a circle that is not kept here
constexpr std::size_t kMaxTiesShown = 20'000, kMaxBridgesShown = 2'000;

using Neighbours = std::vector<std::vector<std::uint32_t>>;
using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

void Thin(Pairs pairs, std::size_t most, v1::CircleAnswer::Pairs& thinned) {
  std::ranges::sort(pairs);
  thinned.set_total(pairs.size());
  most = std::min(most, pairs.size());
  for (std::size_t i = 0; i < most; ++i) {
    const auto [a, b] = pairs[i * pairs.size() / most];
    thinned.add_ends(a);
    thinned.add_ends(b);
  }
}

void SetGroups(const Neighbours& neighbours, v1::CircleAnswer& answer) {
  const std::vector<std::uint32_t> communities = LouvainCommunities(neighbours);
  std::vector<std::uint32_t> sizes(communities.size());
  for (const std::uint32_t community : communities) ++sizes[community];
  std::vector<std::uint32_t> by_size(sizes.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(),
                           [&](std::uint32_t community) { return sizes[community]; });
  std::vector<std::uint32_t> ranks(sizes.size());
  for (std::uint32_t rank = 0; rank < by_size.size(); ++rank) ranks[by_size[rank]] = rank;
  for (int place = 0; place < answer.friends_size(); ++place) {
    if (!neighbours[place].empty())
      answer.mutable_friends(place)->set_group(ranks[communities[place]]);
  }
}

}  // namespace

absl::StatusOr<CircleCopy> CircleCopy::Of(const Engine& engine, const std::string& id) {
  KITH_ASSIGN_OR_RETURN(const ProfileId ego, FindShown(engine, id));
  const State& state = engine.state();
  const Graph& graph = state.graph();
  const Shard shard = engine.options().shard;
  CircleCopy copy;
  copy.id_ = id;
  copy.degree_ = graph.lists().degree(ego);
  if (!graph.TooLarge(ego)) {
    if (!graph.Tracks(ego) && copy.degree_ > kMaxFriendsBuilt && !shard.Owns(id))
      return Elsewhere(shard.OwnerOf(id));
    copy.rows_ = graph.Tracks(ego) ? graph.circle(ego).rows()
                                   : RecountCircle(graph.lists(), ego, true).rows();
  }
  const PublicView view(state);
  for (const Friend& other : graph.lists()[ego].first(
           copy.rows_ ? copy.degree_ : std::min(copy.degree_, kMaxFriendsShown))) {
    copy.names_.push_back(view.Shows(other.id) ? state.names()[other.id] : "");
  }
  if (const auto verdict = engine.partners() ? engine.partners()->Describe(ego) : std::nullopt;
      verdict && !verdict->candidate().empty()) {
    copy.partner_ = graph.lists().Find(ego, state.names().Find(verdict->candidate()));
  }
  return copy;
}

std::optional<std::uint32_t> CircleCopy::DispersionOf(const std::string& other) const {
  const auto found = std::ranges::find(names_, other);
  if (!rows_ || found == names_.end()) return std::nullopt;
  return Circle(*rows_).counts()[found - names_.begin()].dispersion;
}

v1::CircleAnswer CircleCopy::Describe() const {
  std::vector<TieCounts> counts(names_.size());
  if (rows_) CountCircle(*rows_, counts);
  std::vector<Slot> shown;
  for (Slot slot = 0; slot < names_.size(); ++slot) {
    if (!names_[slot].empty()) shown.push_back(slot);
  }
  std::ranges::sort(shown, [&](Slot a, Slot b) {
    return std::tie(counts[b].dispersion, counts[b].embeddedness, names_[a]) <
           std::tie(counts[a].dispersion, counts[a].embeddedness, names_[b]);
  });
  shown.resize(std::min<std::size_t>(shown.size(), kMaxFriendsShown));

  v1::CircleAnswer answer;
  answer.set_id(id_);
  answer.set_total(degree_);
  std::vector<std::uint32_t> places(names_.size(), kNoSlot);
  for (const Slot slot : shown) {
    places[slot] = answer.friends_size();
    if (slot == partner_) answer.set_partner(places[slot]);
    v1::CircleAnswer::Friend& added = *answer.add_friends();
    added.set_id(names_[slot]);
    if (!rows_) continue;
    added.set_embeddedness(counts[slot].embeddedness);
    added.set_dispersion(counts[slot].dispersion);
  }

  Neighbours neighbours(shown.size());
  Pairs ties;
  Pairs bridged;
  for (std::uint32_t place = 0; rows_ && place < shown.size(); ++place) {
    rows_->ForEachTied(shown[place], [&](Slot other) {
      // The partner would glue together the very groups that it bridges.
      const bool of_partner = other == partner_ || shown[place] == partner_;
      if (places[other] != kNoSlot && !of_partner) neighbours[place].push_back(places[other]);
      if (places[other] < place) ties.emplace_back(places[other], place);
    });
    std::ranges::sort(neighbours[place]);
  }
  std::span<const Bridges> bridges;
  if (rows_ && answer.has_partner()) bridges = ListBridges(*rows_);
  for (const Bridges& some : bridges) {
    if (some.via != partner_ || places[some.end] == kNoSlot) continue;
    ForEachBit(some.others, 64 * some.word, [&](Slot other) {
      if (places[other] != kNoSlot)
        bridged.emplace_back(std::minmax(places[other], places[some.end]));
    });
  }
  SetGroups(neighbours, answer);
  Thin(std::move(ties), kMaxTiesShown, *answer.mutable_ties());
  Thin(std::move(bridged), kMaxBridgesShown, *answer.mutable_bridges());
  return answer;
}

}  // namespace kith
