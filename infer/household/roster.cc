#include "infer/household/roster.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "infer/household/keys.h"

namespace kith {
namespace {

// With more, a profile's friends are not its candidates just for that, and its list is searched
// and not laid out.
constexpr std::uint32_t kMaxCandidateFriends = 1'000;
constexpr std::size_t kProfilesPerBatch = 1 << 14;

// A small population can afford to compare more.
std::size_t BlockLimit(const Population& population) {
  const auto people =
      std::ranges::count_if(population.traits, [](const auto& traits) { return !!traits; });
  return std::clamp<std::size_t>(2'000'000 / (people + 1), kLeastBlockLimit, 200);
}

}  // namespace

Overlap Overlap::Of(const FriendLists& lists, ProfileId a, ProfileId b) {
  return {lists.Find(a, b) != kNoSlot, static_cast<std::uint32_t>(lists.Common(a, b).size()),
          std::min(lists.degree(a), lists.degree(b)), std::max(lists.degree(a), lists.degree(b))};
}

std::size_t Overlap::level() const {
  // Jaccard similarity, shrunk so that one shared friend out of one is not a perfect match.
  const std::uint64_t either = std::uint64_t{fewer} + more - common + (tied ? 0 : 2);
  std::size_t grade = 0;
  for (const std::uint64_t percent : {0, 10, 25, 50}) {
    grade += 100 * std::uint64_t{common} > percent * either ? 1 : 0;
  }
  return grade + (tied ? kLevels / 2 : 0);
}

Roster::Roster(const Scene& scene, std::vector<Column> columns, bool with_blanks)
    : columns_(std::move(columns)),
      with_blanks_(with_blanks),
      blocks_(BlockLimit(scene.population)) {
  std::vector<ProfileId> everyone(scene.population.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  ProfileSet moved;
  Update(scene, everyone, moved);
}

void Roster::Update(const Scene& scene, std::span<const ProfileId> ids, ProfileSet& moved) {
  cells_.resize(scene.population.size() * columns_.size());
  listed_.resize(scene.population.size());
  while (!ids.empty()) {
    const std::span<const ProfileId> batch = ids.first(std::min(ids.size(), kProfilesPerBatch));
    ids = ids.subspan(batch.size());
    std::vector<std::vector<std::uint64_t>> keys(batch.size());
    ParallelFor(batch.size(), 64, [&](std::size_t i) {
      const ProfileId id = batch[i];
      const Traits* const traits = scene.population.traits[id].get();
      listed_[id] = traits && (with_blanks_ || !traits->blank()) ? 1 : 0;
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        cells_[id * columns_.size() + c] = Lists(id) ? columns_[c].Read(*traits) : Cell();
      }
      if (Lists(id)) keys[i] = BlockingKeys(scene, id, columns_, cells(id), blocks_.limit());
    });
    blocks_.Assign(batch, keys, moved);
  }
}

std::vector<ProfileId> Roster::Candidates(const Scene& scene, ProfileId id) const {
  if (!Lists(id)) return {};
  thread_local ProfileSet found;
  found.Clear();
  found.Insert(id);
  blocks_.AddMates(id, found);
  if (scene.lists.degree(id) <= kMaxCandidateFriends) {
    for (const Friend& other : scene.lists[id]) {
      if (Lists(other.id) && scene.lists.degree(other.id) <= kMaxCandidateFriends)
        found.Insert(other.id);
    }
  }
  return {found.begin() + 1, found.end()};
}

Comparison Roster::CompareCells(const Scene& scene, ProfileId a, ProfileId b) const {
  Comparison pair{a, b, cells(a), cells(b), {}, {}};
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    pair.levels[c] = columns_[c].Compare(pair.x[c], pair.y[c], scene, a, b);
  }
  return pair;
}

Comparison Roster::Compare(const Scene& scene, ProfileId a, ProfileId b) const {
  Comparison pair = CompareCells(scene, a, b);
  pair.overlap = Overlap::Of(scene.lists, a, b);
  return pair;
}

void Roster::CompareAll(const Scene& scene, ProfileId a, std::span<const ProfileId> others,
                        absl::FunctionRef<void(const Comparison&)> visit) const {
  const FriendLists& lists = scene.lists;
  const auto is_hub = [&](ProfileId id) { return lists.degree(id) > kMaxCandidateFriends; };
  for (const ProfileId b : others) {
    for (const Cell& cell : cells(b)) __builtin_prefetch(&cell);
    const std::span<const Friend> friends = lists[b];
    for (std::size_t i = 0; i < std::min<std::size_t>(friends.size(), 64); i += 8)
      __builtin_prefetch(&friends[i]);
  }
  if (!is_hub(a)) {
    const SlotTable slots(lists, a);
    for (const ProfileId b : others) {
      if (is_hub(b)) continue;
      Comparison pair = CompareCells(scene, a, b);
      pair.overlap = {slots[b] != kNoSlot, 0, std::min(lists.degree(a), lists.degree(b)),
                      std::max(lists.degree(a), lists.degree(b))};
      for (const Friend& other : lists[b])
        pair.overlap.common += slots[other.id] != kNoSlot ? 1 : 0;
      visit(pair);
    }
  }
  for (const ProfileId b : others) {
    if (is_hub(a) || is_hub(b)) visit(Compare(scene, a, b));
  }
}

}  // namespace kith
