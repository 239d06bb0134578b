// The ids that users give profiles, and their numbers.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "state/profile_id.h"

namespace kith {

// All that remains of an erased id.
using ErasureHash = std::array<unsigned char, 16>;

// A fresh secret for Names::SetErasureKey.
std::string NewErasureKey();

class Names {
 public:
  Names();

  // Call it before the first erasure. Until then the key is a random one.
  void SetErasureKey(std::string_view key);

  // The profile's number, a new one if need be; kNobody if that id is barred.
  ProfileId Intern(std::string_view name);
  // Starts loading what Intern() will need.
  void Prefetch(std::string_view name) const {
    numbers_.prefetch(absl::string_view(name.data(), name.size()));
  }
  // kNobody if the id is unknown or barred.
  ProfileId Find(std::string_view name) const;

  // Forgets the id, and refuses it from now on. Unless that is `for_good`, its hash keeps its
  // number, a new one if need be.
  ErasureHash Bar(std::string_view name, bool for_good);
  // The number under a barred id's hash. kNobody if it is not barred, or is for good.
  ProfileId FindBarred(std::string_view name) const;
  // Gives such a number its id again.
  ErasureHash Lift(std::string_view name);

  // For the store. Numbers come in order; an erased one has an empty name.
  void Restore(std::string name);
  void RestoreBar(const ErasureHash& hash, ProfileId id) { erased_[hash] = id; }
  std::optional<ProfileId> BarOf(const ErasureHash& hash) const;

  const std::string& operator[](ProfileId id) const { return names_[id]; }
  bool Exists(ProfileId id) const { return id < names_.size() && !names_[id].empty(); }
  // One more than the greatest number.
  ProfileId size() const { return static_cast<ProfileId>(names_.size()); }
  std::size_t live() const { return numbers_.size(); }
  std::size_t erased() const { return erased_.size(); }

  // Stands for the id, and tells nothing of it to anyone without the erasure key.
  ErasureHash Hash(std::string_view name) const;

  // Every profile that exists, bytewise by id.
  std::vector<ProfileId> Sorted() const;
  void Sort(std::vector<ProfileId>& ids) const;

 private:
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, ProfileId> numbers_;
  absl::flat_hash_map<ErasureHash, ProfileId> erased_;
  std::string erasure_key_;
};

}  // namespace kith
