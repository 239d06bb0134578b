#include "stream/files/header.h"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_set.h>

#include "base/text.h"
#include "state/age.h"

namespace kith {
namespace {

using enum Field;

constexpr std::array<std::array<std::string_view, 2>, 17> kPairNames = {{
    {"a", "b"},
    {"source", "target"},
    {"from", "to"},
    {"user_id", "friend_id"},
    {"userid", "friendid"},
    {"source_id", "target_id"},
    {"from_id", "to_id"},
    {"fromnodeid", "tonodeid"},
    {"src", "dst"},
    {"ego", "friend"},
    {"id1", "id2"},
    {"id_1", "id_2"},
    {"node1", "node2"},
    {"node_1", "node_2"},
    {"user1", "user2"},
    {"user1_id", "user2_id"},
    {"user_a", "user_b"},
}};

// An index that pandas wrote, or wrote, read and wrote again.
bool IsUnnamed(std::string_view name) { return name.empty() || name.starts_with("unnamed:"); }

class Binder {
 public:
  Binder(FileRole role, Layout& layout) : role_(role), layout_(layout), mapping_(layout.mapping) {}

  // Whether the header has the ids that the mapping names, or else the usual ones.
  bool Try(const Mapping& mapping, bool of_pairs) {
    if (role_ != FileRole::kGraph && of_pairs == (role_ == FileRole::kHouseholds)) return false;
    mapping_ = mapping;
    if (!of_pairs) {
      Default(kId, {"id"});
      if (role_ == FileRole::kHouseholds) {
        Default(kId, {"user_id", "profile_id"});
        Default(kHousehold, {"household", "household_id"});
      }
      return Has(mapping_.columns[kId]) &&
             (role_ != FileRole::kHouseholds || mapping_.Has(kHousehold));
    }
    for (const auto [a, b] : kPairNames) {
      if (mapping_.Has(kA) || !Has(a) || !Has(b)) continue;
      mapping_.columns[kA] = a;
      mapping_.columns[kB] = b;
    }
    return Has(mapping_.columns[kA]) && Has(mapping_.columns[kB]);
  }

  absl::Status Complete() {
    absl::flat_hash_set<std::string> distinct;
    for (const std::string& name : layout_.names) {
      if (!name.empty() && !distinct.insert(name).second) {
        return BadInput("two columns are named `{}`", name);
      }
    }
    KITH_RETURN_IF_ERROR(CheckGivenColumns());
    if (mapping_.Has(kA) && role_ == FileRole::kGraph &&
        mapping_.rows.value_or(Rows::kCorrections) == Rows::kCorrections) {
      Default(kNotPartners, {"not_partners"});
      Default(kNotHousemates, {"not_housemates"});
    }
    mapping_.rows = RowsOfTable();
    if (mapping_.Has(kA)) Default(kTime, {"time", "timestamp", "created_at", "date"});
    if (mapping_.rows == Rows::kFriendships || mapping_.rows == Rows::kCorrections) {
      Default(kOp, {"op"});
    }
    if (mapping_.rows <= Rows::kInteractions && !mapping_.unweighted) Default(kWeight, {"weight"});
    if (mapping_.rows == Rows::kInteractions) {
      Default(kKind, {"kind"});
      if (!mapping_.Has(kTime) && !mapping_.Has(kWeight)) {
        return BadInput(
            "interactions need a `time` column, or a `weight`: name it with --columns time=COLUMN");
      }
    }
    if (mapping_.rows == Rows::kProfiles) Default(kCreatedAt, {"created_at"});
    if (mapping_.rows >= Rows::kProfiles) TakeTheRestAsAttributes();
    return absl::OkStatus();
  }

 private:
  bool Has(std::string_view column) const {
    return !column.empty() && layout_.Find(column) < layout_.names.size();
  }

  void Default(Field field, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (!mapping_.Has(field) && Has(name) && !mapping_.Uses(name)) mapping_.columns[field] = name;
    }
  }

  absl::Status CheckGivenColumns() const {
    std::vector<std::string> columns(mapping_.columns.begin(), mapping_.columns.end());
    for (const auto& attribute : mapping_.attributes) columns.push_back(attribute.column);
    for (const std::string& column : columns) {
      if (column.empty() || Has(column)) continue;
      return BadInput(
          "there is no column `{}`, which --columns names{}", column,
          mapping_.named ? "" : ". To map just one file, put `NAME:` before its columns");
    }
    return absl::OkStatus();
  }

  Rows RowsOfTable() const {
    if (role_ == FileRole::kInteractions) return Rows::kInteractions;
    if (role_ == FileRole::kCouples) return Rows::kCouples;
    if (role_ == FileRole::kHouseholds) return Rows::kDeclarations;
    if (mapping_.rows) return *mapping_.rows;
    if (mapping_.Has(kA)) return mapping_.RowsOfPairs();
    // A table of consents alone must not wipe the attributes that another table gave.
    const bool declares_only = mapping_.HasDeclarations() && mapping_.attributes.empty() &&
                               !mapping_.Has(kCreatedAt) && !mapping_.Has(kOp) &&
                               !mapping_.Has(kDeleted) &&
                               std::ranges::all_of(layout_.names, [&](const std::string& name) {
                                 return IsUnnamed(name) || mapping_.Uses(name);
                               });
    return declares_only ? Rows::kDeclarations : Rows::kProfiles;
  }

  // Where the user has listed the columns to keep, the rest are left, but for an age that is not
  // listed.
  void TakeTheRestAsAttributes() {
    const Mapping listed = mapping_;
    const bool all = listed.rows == Rows::kProfiles && !listed.lists_attributes;
    for (const std::string& name : layout_.names) {
      if (IsUnnamed(name) || listed.Uses(name)) continue;
      if (all || (TellsAge(name) && !listed.HasAge())) mapping_.attributes.push_back({name, name});
    }
  }

  FileRole role_;
  const Layout& layout_;
  Mapping& mapping_;
};

}  // namespace

bool HasOnlySettings(const Mapping& mapping) {
  return mapping.attributes.empty() && std::ranges::all_of(mapping.columns, &std::string::empty);
}

absl::StatusOr<bool> BindColumns(FileRole role, std::span<const Mapping> given, Layout& layout) {
  Binder binder(role, layout);
  const auto has_ids = [](const Mapping& mapping) { return mapping.Has(kA) || mapping.Has(kId); };
  bool found = false;
  for (const Mapping& mapping : given) {
    if (!found && has_ids(mapping)) found = binder.Try(mapping, mapping.Has(kA));
  }
  layout.given = found;
  // A mapping for all files leaves the usual names to those that it does not fit.
  const bool insists = !given.empty() && given[0].named && has_ids(given[0]);
  for (const bool of_pairs : {true, false}) {
    if (found || insists) break;
    const auto partial = std::ranges::find_if(given, [&](const Mapping& mapping) {
      const bool any_shape = mapping.named || HasOnlySettings(mapping);
      return !has_ids(mapping) && (mapping.IsOfProfiles() ? !of_pairs : of_pairs || any_shape);
    });
    layout.given = partial != given.end();
    found = binder.Try(layout.given ? *partial : Mapping(), of_pairs);
  }
  if (found) KITH_RETURN_IF_ERROR(binder.Complete());
  return found;
}

}  // namespace kith
