// Everyone's cells and blocking keys, under the columns of one fit. It finds the pairs that are
// worth comparing, and compares them.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "infer/household/blocks.h"
#include "infer/household/column.h"

namespace kith {

// How two friend lists meet.
struct Overlap {
  // Five grades of similarity, for strangers and then for friends.
  static constexpr std::size_t kLevels = 10;

  static Overlap Of(const FriendLists& lists, ProfileId a, ProfileId b);

  bool known() const { return fewer > 0; }
  double Jaccard() const { return common == 0 ? 0 : common / (fewer + more - 0.0 - common); }
  std::size_t level() const;
  // 0 for strangers, 1 if they share the odd friend, and 2 if they move in the same circles.
  std::size_t closeness() const { return known() ? std::min<std::size_t>(level(), 2) : 0; }

  bool tied = false;
  std::uint32_t common = 0;
  std::uint32_t fewer = 0, more = 0;  // the two degrees
};

// All that is known of a pair.
struct Comparison {
  ProfileId a, b;
  std::span<const Cell> x, y;  // by column, like the levels
  std::array<Level, kMaxColumns> levels;
  Overlap overlap;
};

// Const methods are safe to call from many threads.
class Roster {
 public:
  // Profiles of which nothing is known are left out, unless `with_blanks`.
  Roster(const Scene& scene, std::vector<Column> columns, bool with_blanks);

  // Takes in what has changed about these profiles. Adds to `moved` everyone whose candidates
  // thereby change, unless by gaining or losing one of `ids`.
  void Update(const Scene& scene, std::span<const ProfileId> ids, ProfileSet& moved);

  // Friends, and those who share a small block. The relation is symmetric.
  std::vector<ProfileId> Candidates(const Scene& scene, ProfileId id) const;
  Comparison Compare(const Scene& scene, ProfileId a, ProfileId b) const;
  // The same, without the overlap.
  Comparison CompareCells(const Scene& scene, ProfileId a, ProfileId b) const;
  // Compare() for many, and quicker.
  void CompareAll(const Scene& scene, ProfileId a, std::span<const ProfileId> others,
                  absl::FunctionRef<void(const Comparison&)> visit) const;

  bool Lists(ProfileId id) const { return id < listed_.size() && listed_[id] != 0; }
  std::span<const Column> columns() const { return columns_; }
  std::span<const Cell> cells(ProfileId id) const {
    return std::span(cells_).subspan(id * columns_.size(), columns_.size());
  }

 private:
  std::vector<Column> columns_;
  bool with_blanks_;
  std::vector<Cell> cells_;
  std::vector<std::uint8_t> listed_;
  Blocks blocks_;
};

}  // namespace kith
