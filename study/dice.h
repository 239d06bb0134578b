// Seeded chance, in the few forms that simulations need.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

namespace kith {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  // In [0, 1).
  double Uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool Chance(double probability) { return Uniform() < probability; }
  std::uint32_t Below(std::size_t bound) { return static_cast<std::uint32_t>(engine_() % bound); }
  int Between(int low, int high) { return low + static_cast<int>(Below(high - low + 1)); }
  // Low numbers are much the likelier, as with surnames.
  std::uint32_t SkewedBelow(std::size_t bound) {
    return static_cast<std::uint32_t>(static_cast<double>(bound) * std::pow(Uniform(), 2));
  }
  // With median 1.
  double LogNormal(double spread) { return std::lognormal_distribution(0.0, spread)(engine_); }
  // How many trials with this chance fail before one succeeds.
  std::size_t Misses(double chance) {
    constexpr double kNever = 1e15;
    return static_cast<std::size_t>(
        chance > 0 ? std::min(kNever, std::log1p(-Uniform()) / std::log1p(-chance)) : kNever);
  }
  // A whole number with this mean.
  std::size_t Round(double mean) { return static_cast<std::size_t>(mean + Uniform()); }

  template <class Items>
  auto Pick(const Items& items) {
    return items[Below(items.size())];
  }
  template <class Items>
  void Shuffle(Items& items) {
    std::ranges::shuffle(items, engine_);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kith
