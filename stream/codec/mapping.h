// Which of the user's columns or JSON fields is which, as --columns says it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/time.h"

namespace kith {

// What a column can stand for: in a row about a pair, in any row, and in a row about one profile.
enum class Field : std::uint8_t {
  kA,
  kB,
  kKind,
  kWeight,
  kNotPartners,
  kNotHousemates,
  kTime,
  kOp,
  kDeleted,
  kId,
  kCreatedAt,
  kConsent,
  kOptOut,
  kInactive,
  kStatus,
  kPartner,
  kHousehold,
};

inline constexpr std::array<std::string_view, 17> kFieldNames = {
    "a",       "b",        "kind",    "weight",  "not_partners", "not_housemates",
    "time",    "op",       "deleted", "id",      "created_at",   "consent",
    "opt_out", "inactive", "status",  "partner", "household"};

template <class T>
struct ByField : std::array<T, kFieldNames.size()> {
  T& operator[](Field field) { return this->data()[static_cast<std::size_t>(field)]; }
  const T& operator[](Field field) const { return this->data()[static_cast<std::size_t>(field)]; }
};

// What the rows are. A declaration says something of a profile that is kept elsewhere, so deleting
// its row withdraws that, and erases nobody.
enum class Rows : std::uint8_t {
  kFriendships,
  kInteractions,
  kCouples,
  kCorrections,
  kProfiles,
  kDeclarations
};

inline constexpr std::array<std::string_view, 6> kRowsNames = {
    "friendships", "interactions", "couples", "corrections", "profiles", "declarations"};

// The form in which a table's column is recognised: a Keyword(), less any type, as in `age:int`.
std::string ColumnKeyword(std::string_view name);

struct TimeSpelling {
  std::optional<Duration> unit{};  // of a time that is a number; seconds if not given
  DateOrder date_order = DateOrder::kUnknown;
};

struct Mapping {
  struct Attribute {
    std::string name, column;
  };
  // A word of the user's, such as "unfriend", and Kith's for it.
  struct Synonym {
    std::string theirs, ours;
  };

  bool Has(Field field) const { return !columns[field].empty(); }
  // Whether a table's column, given as a keyword, has a use.
  bool Uses(std::string_view column) const;
  bool HasDeclarations() const;
  bool HasAge() const;
  // What rows with `a` and `b` are, going by their other fields.
  Rows RowsOfPairs() const;
  // Whether it names a field or an attribute that only a profile has.
  bool IsOfProfiles() const;
  // Such as "friendships: a = user_id, b = friend_id".
  std::string Describe() const;

  ByField<std::string> columns{};
  std::vector<Attribute> attributes{};
  bool lists_attributes = false;  // so a table's other columns are not attributes
  std::vector<Synonym> words{};
  std::optional<Rows> rows{};
  TimeSpelling spelling{};
  std::optional<bool> header{};  // whether a table has one, where columns are given by number
  bool unweighted = false;       // a table's column named `weight` is something else
  bool whole_snapshots = false;  // what a snapshot lacks is no longer in the table
  bool keyed_by_id = false;      // a Kafka record's key is the bare id
  bool as_is = false;            // no row is suspected of being a total or a spreadsheet's accident
  bool named = false;            // it was given for one topic or file, and not for all
};

// All that --columns has said.
class Mappings {
 public:
  // Takes `[SOURCE:]FIELD=COLUMN,...`, which is a row of CSV, or several such lines.
  absl::Status Add(std::string_view text);

  // Whether there is a mapping for all topics or files.
  bool has_general() const { return settings_.contains(""); }
  bool IsNamed(const std::string& path) const;
  // The topics or files that have a mapping of their own.
  std::vector<std::string> Sources() const;
  // Whether `source` means that file: its path, or its name with or without the extensions.
  // Wildcards work as in a shell.
  static bool NamesFile(const std::string& source, const std::string& path);

  // The file's own mapping; or else the one for all, in two parts if it covers pairs and profiles.
  absl::StatusOr<std::vector<Mapping>> ForFile(const std::string& path) const;
  absl::StatusOr<std::vector<Mapping>> ForTopic(const std::string& topic) const;
  // Differs whenever the topic's records could be read differently. 0 if it has no mapping.
  std::uint64_t Fingerprint(const std::string& topic) const;

 private:
  using Settings = std::vector<std::pair<std::string, std::string>>;

  absl::Status AddSetting(std::string_view text, std::string& source);
  absl::StatusOr<std::vector<Mapping>> Build(const std::string& source) const;

  std::map<std::string, Settings> settings_;  // by source, which is empty for all
};

}  // namespace kith
