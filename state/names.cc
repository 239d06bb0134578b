#include "state/names.h"

#include <algorithm>

#include <endian.h>
#include <sodium/crypto_shorthash_siphash24.h>
#include <sodium/randombytes.h>

namespace kith {

std::string NewErasureKey() {
  std::string key(crypto_shorthash_siphashx24_KEYBYTES, '\0');
  randombytes_buf(key.data(), key.size());
  return key;
}

Names::Names() : erasure_key_(NewErasureKey()) {}

void Names::SetErasureKey(std::string_view key) {
  erasure_key_ = key;
  erasure_key_.resize(crypto_shorthash_siphashx24_KEYBYTES);
}

ProfileId Names::Intern(std::string_view name) {
  if (const ProfileId id = Find(name); id != kNobody) return id;
  if (!erased_.empty() && erased_.contains(Hash(name))) return kNobody;
  Restore(std::string(name));
  return size() - 1;
}

ProfileId Names::Find(std::string_view name) const {
  const auto found = numbers_.find(absl::string_view(name.data(), name.size()));
  return found == numbers_.end() ? kNobody : found->second;
}

ErasureHash Names::Bar(std::string_view name, bool for_good) {
  const ErasureHash hash = Hash(name);
  const auto [bar, added] = erased_.try_emplace(hash, Find(name));
  if (added && bar->second != kNobody) {
    numbers_.erase(std::exchange(names_[bar->second], {}));
  } else if (added && !for_good) {
    bar->second = size();
    names_.emplace_back();
  }
  if (for_good) bar->second = kNobody;
  return hash;
}

ProfileId Names::FindBarred(std::string_view name) const {
  return erased_.empty() ? kNobody : BarOf(Hash(name)).value_or(kNobody);
}

ErasureHash Names::Lift(std::string_view name) {
  const ErasureHash hash = Hash(name);
  const ProfileId id = erased_.extract(hash).mapped();
  names_[id] = name;
  numbers_.emplace(name, id);
  return hash;
}

std::optional<ProfileId> Names::BarOf(const ErasureHash& hash) const {
  const auto found = erased_.find(hash);
  return found == erased_.end() ? std::nullopt : std::optional(found->second);
}

void Names::Restore(std::string name) {
  if (!name.empty()) numbers_.emplace(name, size());
  names_.push_back(std::move(name));
}

std::vector<ProfileId> Names::Sorted() const {
  std::vector<ProfileId> ids;
  ids.reserve(numbers_.size());
  for (ProfileId id = 0; id < size(); ++id) {
    if (Exists(id)) ids.push_back(id);
  }
  Sort(ids);
  return ids;
}

void Names::Sort(std::vector<ProfileId>& ids) const {
  // The first bytes, as a number, settle most comparisons with no look at the names.
  std::vector<std::pair<std::uint64_t, ProfileId>> keyed;
  keyed.reserve(ids.size());
  for (const ProfileId id : ids) {
    std::uint64_t start = 0;
    names_[id].copy(reinterpret_cast<char*>(&start), sizeof start);
    keyed.emplace_back(be64toh(start), id);
  }
  std::ranges::sort(keyed, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : names_[a.second] < names_[b.second];
  });
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = keyed[i].second;
}

ErasureHash Names::Hash(std::string_view name) const {
  ErasureHash hash;
  crypto_shorthash_siphashx24(hash.data(), reinterpret_cast<const unsigned char*>(name.data()),
                              name.size(),
                              reinterpret_cast<const unsigned char*>(erasure_key_.data()));
  return hash;
}

}  // namespace kith
