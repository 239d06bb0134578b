// An ego's circle, copied out of the engine in little time, so that another thread can count it.
#pragma once

#include "kith/v1/api.pb.h"
#include "stream/engine/engine.h"

namespace kith {

class CircleCopy {
 public:
  // On the engine's thread. A large circle that this replica does not keep is Elsewhere().
  static absl::StatusOr<CircleCopy> Of(const Engine& engine, const std::string& id);

  v1::CircleAnswer Describe() const;
  // Nullopt if the ego is too large, or that is no friend.
  std::optional<std::uint32_t> DispersionOf(const std::string& other) const;

 private:
  std::string id_;
  std::uint32_t degree_ = 0;
  std::vector<std::string> names_;  // by slot, and empty for those who opted out
  std::optional<BitMatrix> rows_;   // unless the ego is too large
  Slot partner_ = kNoSlot;
};

}  // namespace kith
