// Profiles as the household model sees them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "state/facts.h"

namespace kith {

// 0 for none.
std::uint64_t HashOfHousehold(std::string_view label);

struct Traits {
  static std::shared_ptr<const Traits> Of(const Profile& profile);

  // Empty if unknown.
  std::string_view Value(std::string_view name) const;
  bool blank() const { return attributes.empty() && !created_at; }
  bool operator==(const Traits&) const = default;

  std::vector<Attribute> attributes;  // folded, and without words for "unknown"
  std::optional<Time> created_at;
  std::uint64_t household = 0;  // a hash of the one declared, if any
};

// By ProfileId. Traits are shared, so that a snapshot copies no text.
struct Population {
  static Population Of(const Facts& facts);
  // Reads these profiles anew, and adds those that differ to `changed`.
  void Update(const Facts& facts, const ProfileSet& ids, ProfileSet& changed);

  ProfileId size() const { return static_cast<ProfileId>(traits.size()); }
  // All who may be judged, in an order that looks random and is the same on every replica.
  std::vector<ProfileId> Shuffled() const;
  void Shuffle(std::vector<ProfileId>& ids) const;

  std::vector<std::shared_ptr<const Traits>> traits;  // null for those who may not be judged
  std::vector<std::uint64_t> name_hashes;
};

// All that households are judged from, live or in a snapshot.
struct Scene {
  const Traits& traits(ProfileId id) const { return *population.traits[id]; }

  const Population& population;
  const FriendLists& lists;
};

}  // namespace kith
