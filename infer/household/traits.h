// A profile as the household model sees it: hashes, not text.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "state/friend_lists.h"
#include "state/profile.h"

namespace kith {

struct Traits {
  struct Value {
    std::uint64_t attribute;  // of its name
    std::uint64_t value;      // of its name and its folded text

    auto operator<=>(const Value&) const = default;
  };

  static Traits Of(const Profile& profile);
  // Friends alone never make a household, so such a profile is never compared.
  bool blank() const { return values.empty() && !created_at; }
  bool operator==(const Traits&) const = default;

  std::vector<Value> values;  // sorted
  std::optional<Time> created_at;
};

// Calls visit(x, y) with the two values of each attribute that both profiles have.
template <class Visit>
void ForEachKnownToBoth(const Traits& a, const Traits& b, Visit visit) {
  auto y = b.values.begin();
  for (const Traits::Value& x : a.values) {
    while (y != b.values.end() && y->attribute < x.attribute) ++y;
    if (y != b.values.end() && y->attribute == x.attribute) visit(x, *y);
  }
}

// Everyone's traits, by ProfileId.
struct Population {
  std::vector<Traits> traits;              // blank for those who may not be judged
  std::vector<std::uint64_t> name_hashes;  // an order that is the same on every replica
};

// Profiles that share one of these are worth comparing, unless a crowd shares it: their values,
// the moments of their creation, and samples of their friends. Sorted.
std::vector<std::uint64_t> BlockingKeys(const Population& population, const FriendLists& lists,
                                        ProfileId id);

}  // namespace kith
