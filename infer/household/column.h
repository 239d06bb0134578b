// One attribute over all profiles: what type it has, and how rare each value is.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "infer/household/attribute_type.h"
#include "infer/household/spelling.h"
#include "infer/household/traits.h"

namespace kith {

// The creation time is compared like a date attribute of this name.
inline constexpr std::string_view kCreatedAt = "created_at";

// One profile's value, ready to compare.
struct Cell {
  bool known() const { return share > 0; }

  std::uint64_t value = 0;  // equal for equal values
  Sketch sketch{};          // of a category
  float share = 0;          // of the others who have a value, those who have this one
  float rank = 0;           // of a number or date: the share of values below it
};

// How two cells compare: unequal, from 0 (far apart) up, or one of the last two.
using Level = std::uint8_t;
inline constexpr Level kNear = 1;  // the only other unequal level of a category
inline constexpr Level kUnequalLevels = 12, kEqual = kUnequalLevels, kUnknown = kEqual + 1;

class Column {
 public:
  // Infers the type unless it is given. `people` must be shuffled.
  Column(std::string name, std::optional<AttributeType> type, const Population& population,
         std::span<const ProfileId> people);

  // A value that is not of the column's type is unknown.
  Cell Read(const Traits& traits) const;

  // Numbers and dates go by how many profiles lie between them, so that neither units nor busy
  // seasons matter. Places go by distance. The traits are read only for a likely near match.
  Level Compare(const Cell& x, const Cell& y, const Scene& scene, ProfileId a, ProfileId b) const;
  // In the number's own unit, in days, or in kilometres. 0 for categories.
  double Gap(const Cell& x, const Cell& y) const;
  // A number, or a date in days.
  static double Amount(const Cell& cell) { return std::bit_cast<double>(cell.value); }
  // A place's square on a grid, which is moved by `shift` of a side.
  static std::uint64_t Square(const Cell& cell, double side_km, double shift);
  // A guess at the share of random pairs that have an unequal level.
  double UsualShare(Level level) const;

  const std::string& name() const { return name_; }
  AttributeType type() const { return type_; }
  bool ordered() const { return type_ == AttributeType::kNumber || type_ == AttributeType::kDate; }
  double known() const { return known_; }
  // That two profiles have the same value.
  double chance() const { return chance_; }

 private:
  struct Step {
    double amount;
    std::uint32_t below, count;
  };

  void InferType(const Population& population, std::span<const ProfileId> people, bool given);
  std::optional<std::uint64_t> ValueOf(const Traits& traits) const;
  void Count(const std::vector<std::uint64_t>& values);
  // The rank of any amount, and how many have it.
  std::pair<double, double> Locate(double amount) const;

  std::string name_;
  AttributeType type_;
  DateOrder date_order_ = DateOrder::kDayFirst;
  double known_ = 0, chance_ = 1;
  absl::flat_hash_map<std::uint64_t, std::uint32_t>
      crowds_;               // unordered values that 3 or more have
  std::vector<Step> steps_;  // ordered values
};

// The creation time and the best-filled attributes, the most distinctive first. Their order does
// not depend on their names.
inline constexpr std::size_t kMaxColumns = 32;
std::vector<Column> FindColumns(const Population& population, std::span<const ProfileId> people,
                                const AttributeTypes& types);

}  // namespace kith
