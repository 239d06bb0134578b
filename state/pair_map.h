// A hash map by PairKey(), in parts. A part grows, and can be scanned, in a time that events can
// wait, which is not so for one table of all friendships.
#pragma once

#include <array>
#include <cstdint>
#include <ranges>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

namespace kith {

inline constexpr std::size_t kPairMapParts = 256;

template <class Value>
class PairMap {
 public:
  Value& operator[](std::uint64_t pair) {
    const auto [entry, added] = parts_[PartOf(pair)].try_emplace(pair);
    size_ += added ? 1 : 0;
    return entry->second;
  }
  // Null if it has none.
  const Value* Find(std::uint64_t pair) const {
    const Part& part = parts_[PartOf(pair)];
    const auto found = part.find(pair);
    return found == part.end() ? nullptr : &found->second;
  }
  void Prefetch(std::uint64_t pair) const { parts_[PartOf(pair)].prefetch(pair); }
  void Reserve(std::size_t size) {
    for (Part& part : parts_) part.reserve(size / kPairMapParts);
  }

  // Visits one part's entries, and erases those for which `keep` is false.
  void Filter(std::size_t part, absl::FunctionRef<bool(std::uint64_t, Value&)> keep) {
    for (auto entry = parts_[part].begin(); entry != parts_[part].end();) {
      const auto current = entry++;
      if (keep(current->first, current->second)) continue;
      parts_[part].erase(current);
      --size_;
    }
  }

  // Of {pair, value}, in another order in each run.
  auto entries() const { return parts_ | std::views::join; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  using Part = absl::flat_hash_map<std::uint64_t, Value>;

  static std::size_t PartOf(std::uint64_t pair) { return (pair ^ pair >> 32) % kPairMapParts; }

  std::array<Part, kPairMapParts> parts_;
  std::size_t size_ = 0;
};

}  // namespace kith
