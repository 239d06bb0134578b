#include "infer/household/traits.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"

namespace kith {

std::uint64_t HashOfHousehold(std::string_view label) {
  return MeansUnknown(label) ? 0 : StableHash(label) | 1;
}

std::shared_ptr<const Traits> Traits::Of(const Profile& profile) {
  static const auto nothing = std::make_shared<const Traits>();
  Traits traits{.attributes = {},
                .created_at = profile.created_at,
                .household = HashOfHousehold(profile.household)};
  traits.attributes.reserve(profile.attributes.size());
  for (const auto& [name, value] : profile.attributes) {
    if (!MeansUnknown(value)) traits.attributes.push_back({name, Folded(value)});
  }
  return traits == *nothing ? nothing : std::make_shared<const Traits>(std::move(traits));
}

std::string_view Traits::Value(std::string_view name) const {
  const auto found = std::ranges::lower_bound(attributes, name, {}, &Attribute::name);
  return found != attributes.end() && found->name == name ? found->value : std::string_view();
}

Population Population::Of(const Facts& facts) {
  ProfileSet ids;
  for (ProfileId id = 0; id < facts.names().size(); ++id) ids.Insert(id);
  Population population;
  ProfileSet changed;
  population.Update(facts, ids, changed);
  return population;
}

void Population::Update(const Facts& facts, const ProfileSet& ids, ProfileSet& changed) {
  traits.resize(facts.names().size());
  name_hashes.resize(facts.names().size());
  std::vector<std::uint8_t> differs(ids.size());
  ParallelFor(ids.size(), 256, [&](std::size_t i) {
    const ProfileId id = ids[i];
    name_hashes[id] = StableHash(facts.names()[id]);
    const auto before =
        std::exchange(traits[id], facts.Consents(id) ? Traits::Of(facts.profile(id)) : nullptr);
    differs[i] = (before && traits[id] ? *before != *traits[id] : before != traits[id]) ? 1 : 0;
  });
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (differs[i] != 0) changed.Insert(ids[i]);
  }
}

std::vector<ProfileId> Population::Shuffled() const {
  std::vector<ProfileId> ids;
  for (ProfileId id = 0; id < size(); ++id) {
    if (traits[id]) ids.push_back(id);
  }
  Shuffle(ids);
  return ids;
}

void Population::Shuffle(std::vector<ProfileId>& ids) const {
  std::ranges::sort(ids, {}, [&](ProfileId id) { return name_hashes[id]; });
}

}  // namespace kith
