#include "infer/household/keys.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"

namespace kith {
namespace {

// A stretch of numbers or dates holds this share of a crowd. There are two grids of them, half a
// stretch apart, so that no close pair is split by a border.
constexpr double kStretch = 0.1;
constexpr std::array kShifts = {0.0, 0.5};
constexpr double kSquareKm = 0.1;
constexpr std::size_t kCombinedValues = 3;
// Two profiles share a sample of friends with their Jaccard similarity as the chance.
constexpr std::size_t kFriendSamples = 4;
// Longer lists cost more to sample, on every change, than they tell.
constexpr std::uint32_t kMaxSampledFriends = 2'000;

template <class... Parts>
std::uint64_t Key(Parts... parts) {
  const std::array<std::uint64_t, sizeof...(parts)> words = {static_cast<std::uint64_t>(parts)...};
  return StableHash({reinterpret_cast<const char*>(words.data()), sizeof words});
}

// Min-hashes of the profile and its friends.
std::array<std::uint64_t, kFriendSamples> SampleFriends(const Scene& scene, ProfileId id) {
  std::array<std::uint64_t, kFriendSamples> least;
  least.fill(~std::uint64_t{0});
  const auto sample = [&](ProfileId member) {
    const std::uint64_t hash = scene.population.name_hashes[member];
    for (int i = 0; std::uint64_t& known : least)
      known = std::min(known, std::rotl(hash, 16 * i++));
  };
  sample(id);
  for (const Friend& other : scene.lists[id]) sample(other.id);
  return least;
}

}  // namespace

std::vector<std::uint64_t> BlockingKeys(const Scene& scene, ProfileId id,
                                        std::span<const Column> columns,
                                        std::span<const Cell> cells, std::size_t crowd) {
  std::vector<std::uint64_t> keys;
  const auto add_stretches = [&](std::size_t c, std::uint64_t within, double profiles) {
    for (const double shift : kShifts) {
      const double stretch =
          std::floor(cells[c].rank * profiles / (kStretch * static_cast<double>(crowd)) + shift);
      keys.push_back(Key(c, within, shift > 0, static_cast<std::int64_t>(stretch)));
    }
  };
  struct Crowded {
    float share;
    std::uint64_t key;
  };
  std::vector<Crowded> crowded;  // the first few, in the order of the columns
  std::optional<std::size_t> created_at;

  for (std::size_t c = 0; c < columns.size(); ++c) {
    const Column& column = columns[c];
    if (!cells[c].known()) continue;
    if (column.name() == kCreatedAt) created_at = c;
    if (cells[c].share * column.known() >= static_cast<double>(crowd)) {
      if (crowded.size() < kCombinedValues)
        crowded.push_back({cells[c].share, Key(c, cells[c].value)});
    } else if (column.ordered()) {
      add_stretches(c, 0, column.known());
    } else if (column.type() == AttributeType::kPlace) {
      keys.push_back(Key(c, cells[c].value));
      for (const double shift : kShifts) {
        keys.push_back(Key(c, shift > 0, Column::Square(cells[c], kSquareKm, shift)));
      }
    } else {
      keys.push_back(Key(c, cells[c].value));
      keys.push_back(Key(c, 0, SpellingKey(scene.traits(id).Value(column.name()))));
    }
  }

  for (std::size_t i = 0; i < crowded.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) keys.push_back(Key(crowded[i].key, crowded[j].key));
  }
  if (!crowded.empty() && created_at) {
    add_stretches(*created_at, crowded[0].key, crowded[0].share * columns[*created_at].known());
  }
  if (scene.lists.degree(id) >= 2 && scene.lists.degree(id) <= kMaxSampledFriends) {
    const std::array samples = SampleFriends(scene, id);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i % 2 == 1) keys.push_back(Key(samples[i - 1], samples[i]));
      if (!crowded.empty()) keys.push_back(Key(crowded[0].key, samples[i], i));
    }
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

}  // namespace kith
