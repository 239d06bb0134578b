#include "stream/codec/mapping.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include "base/text.h"
#include "state/age.h"
#include "stream/files/csv.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kAttributePrefix = "attributes.", kWordPrefix = "words.";
constexpr std::array<std::string_view, 10> kOurWords = {
    "add",    "remove",          "skip",    "yes",     "no",
    "single", "in_relationship", "engaged", "married", "unknown"};

// The place of `word` among `choices`.
template <std::size_t kCount>
absl::StatusOr<std::size_t> Choose(std::string_view what, std::string_view word,
                                   const std::array<std::string_view, kCount>& choices) {
  const auto found = std::ranges::find(choices, Keyword(word));
  if (found != choices.end()) return found - choices.begin();
  return WrongCall("`{}` takes {}", what, fmt::join(choices, ", "));
}

absl::Status SetOption(Mapping& mapping, const std::string& name, const std::string& value) {
  if (name == "header" || name == "as_is" || name == "keyed_by_id") {
    bool& target = name == "header"  ? mapping.header.emplace()
                   : name == "as_is" ? mapping.as_is
                                     : mapping.keyed_by_id;
    if (!absl::SimpleAtob(value, &target)) return WrongCall("`{}` takes true or false", name);
  } else if (name == "rows") {
    KITH_ASSIGN_OR_RETURN(const std::size_t place, Choose(name, value, kRowsNames));
    mapping.rows = static_cast<Rows>(place);
  } else if (name == "snapshots") {
    KITH_ASSIGN_OR_RETURN(const std::size_t place, Choose<2>(name, value, {"partial", "whole"}));
    mapping.whole_snapshots = place == 1;
  } else if (name == "time_unit") {
    KITH_ASSIGN_OR_RETURN(const std::size_t place, Choose<4>(name, value, {"s", "ms", "us", "ns"}));
    mapping.spelling.unit = std::array<Duration, 4>{1s, 1ms, 1us, 1ns}[place];
  } else if (name == "date_order") {
    KITH_ASSIGN_OR_RETURN(const std::size_t place, Choose<2>(name, value, {"dmy", "mdy"}));
    mapping.spelling.date_order = place == 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  } else {
    // Never an attribute: a misspelt `consent` would then be ignored.
    return WrongCall("there is no field `{}`. The fields are {}, birth_date, age and attributes",
                     name, fmt::join(kFieldNames, ", "));
  }
  return absl::OkStatus();
}

absl::Status Set(Mapping& mapping, const std::string& name, const std::string& value) {
  if (name == "weight" && Keyword(value) == "none") {
    mapping.unweighted = true;
  } else if (const auto field = std::ranges::find(kFieldNames, name); field != kFieldNames.end()) {
    std::string& column = mapping.columns.at(field - kFieldNames.begin());
    if (!column.empty() && column != value) return WrongCall("`{}` is given twice", name);
    column = value;
  } else if (name == "birth_date" || name == "age") {
    mapping.attributes.push_back({name, value});
  } else if (name == "attributes" || name.starts_with(kAttributePrefix)) {
    mapping.lists_attributes = true;
    mapping.attributes.push_back(
        {name == "attributes" ? value : name.substr(kAttributePrefix.size()), value});
  } else if (name.starts_with(kWordPrefix)) {
    const std::string ours = name.substr(kWordPrefix.size());
    KITH_RETURN_IF_ERROR(Choose("words", ours, kOurWords).status());
    mapping.words.push_back({Keyword(value), ours});
  } else {
    return SetOption(mapping, name, value);
  }
  return absl::OkStatus();
}

// Where the field begins in `db.users.id` or `db.users.attributes.city`, which is how a TOML file's
// nested tables are spelt.
std::size_t StartOfField(const std::string& path) {
  for (const std::string_view prefix : {kAttributePrefix, kWordPrefix}) {
    const std::size_t at = ("." + path).rfind(fmt::format(".{}", prefix));
    if (at != std::string::npos) return at;
  }
  return path.rfind('.') + 1;
}

void Clear(Mapping& mapping, Field first, Field last) {
  std::fill(&mapping.columns[first], &mapping.columns[last] + 1, "");
}

}  // namespace

std::string ColumnKeyword(std::string_view name) {
  // As the bulk loaders of graph databases spell them.
  constexpr std::array<std::string_view, 13> kTypes = {
      "id",      "int",    "long", "short", "byte",     "float",        "double",
      "boolean", "string", "char", "date",  "datetime", "localdatetime"};
  std::string keyword = Keyword(name);
  const std::size_t colon = keyword.rfind(':');
  if (colon == std::string::npos || colon == 0) return keyword;
  const std::string type = keyword.substr(colon + 1, keyword.find('(', colon) - colon - 1);
  return std::ranges::count(kTypes, type) > 0 ? keyword.substr(0, colon) : keyword;
}

bool Mapping::HasAge() const {
  return std::ranges::any_of(attributes,
                             [](const Attribute& attribute) { return TellsAge(attribute.name); });
}

bool Mapping::Uses(std::string_view column) const {
  const auto is_it = [&](const std::string& used) {
    return !used.empty() && ColumnKeyword(used) == column;
  };
  return std::ranges::any_of(columns, is_it) ||
         std::ranges::any_of(attributes, is_it, &Attribute::column);
}

bool Mapping::HasDeclarations() const {
  return std::any_of(&columns[Field::kConsent], columns.end(),
                     [](const std::string& column) { return !column.empty(); });
}

Rows Mapping::RowsOfPairs() const {
  if (Has(Field::kNotPartners) || Has(Field::kNotHousemates)) return Rows::kCorrections;
  return Has(Field::kKind) ? Rows::kInteractions : Rows::kFriendships;
}

bool Mapping::IsOfProfiles() const {
  return Has(Field::kId) || Has(Field::kCreatedAt) || HasDeclarations() || !attributes.empty();
}

std::string Mapping::Describe() const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns.at(i).empty())
      parts.push_back(fmt::format("{} = {}", kFieldNames[i], columns.at(i)));
  }
  std::vector<std::string> kept;
  for (const auto& [name, column] : attributes) {
    kept.push_back(name == column ? name : fmt::format("{} = {}", name, column));
  }
  return fmt::format("{} ({}{}{})", kRowsNames[static_cast<std::size_t>(*rows)],
                     fmt::join(parts, ", "), kept.empty() ? "" : "; attributes ",
                     fmt::join(kept, ", "));
}

absl::Status Mappings::Add(std::string_view text) {
  const std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  for (const std::string& line : lines) {
    CsvParser parser(',');
    if (!parser.Feed(line).value_or(false)) return WrongCall("a quote is out of place");
    std::string source;
    for (const std::string_view cell : parser.cells())
      KITH_RETURN_IF_ERROR(AddSetting(cell, source));
  }
  return absl::OkStatus();
}

absl::Status Mappings::AddSetting(std::string_view text, std::string& source) {
  const std::size_t equals = std::min(text.find('='), text.size());
  const std::string path(Trimmed(text.substr(0, equals)));
  const std::string value(Trimmed(text.substr(std::min(equals + 1, text.size()))));
  if (path.empty() || value.empty() || !IsUtf8(text)) {
    return WrongCall("expected FIELD=COLUMN, such as a=user,b=friend");
  }
  const std::size_t colon = path.rfind(':');
  const std::size_t start = colon == std::string::npos ? StartOfField(path) : colon + 1;
  if (start > 0) source = path.substr(0, start - 1);
  const std::string name = Keyword(path.substr(start));
  Mapping trial;
  KITH_RETURN_IF_ERROR(Set(trial, name, value));
  settings_[source].emplace_back(name, value);
  return absl::OkStatus();
}

std::vector<std::string> Mappings::Sources() const {
  std::vector<std::string> sources;
  for (const auto& entry : settings_) {
    if (!entry.first.empty()) sources.push_back(entry.first);
  }
  return sources;
}

bool Mappings::IsNamed(const std::string& path) const {
  return std::ranges::any_of(Sources(),
                             [&](const std::string& source) { return NamesFile(source, path); });
}

bool Mappings::NamesFile(const std::string& source, const std::string& path) {
  const auto matches = [&](const std::string& name) {
    return name == source || fnmatch(source.c_str(), name.c_str(), 0) == 0;
  };
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (matches(path) || matches(name)) return true;
  if (name.extension() == ".gz") name = name.stem();
  return matches(name) || matches(name.stem());
}

absl::StatusOr<std::vector<Mapping>> Mappings::ForFile(const std::string& path) const {
  std::vector<std::string> sources = Sources();
  std::erase_if(sources, [&](const std::string& source) { return !NamesFile(source, path); });
  if (sources.size() > 1)
    return WrongCall("--columns names it twice: {}", fmt::join(sources, ", "));
  return Build(sources.empty() ? "" : sources.front());
}

absl::StatusOr<std::vector<Mapping>> Mappings::ForTopic(const std::string& topic) const {
  return Build(settings_.contains(topic) ? topic : "");
}

std::uint64_t Mappings::Fingerprint(const std::string& topic) const {
  const auto found = settings_.find(settings_.contains(topic) ? topic : "");
  if (found == settings_.end()) return 0;
  std::uint64_t sum = 0;  // in which their order is lost
  for (const auto& [name, value] : found->second) {
    if (name != "snapshots") sum += StableHash(PairAsJson(name, value));
  }
  return sum;
}

absl::StatusOr<std::vector<Mapping>> Mappings::Build(const std::string& source) const {
  const auto found = settings_.find(source);
  if (found == settings_.end()) return std::vector<Mapping>();
  Mapping whole{.named = !source.empty()};
  for (const auto& [name, value] : found->second) KITH_RETURN_IF_ERROR(Set(whole, name, value));
  if (whole.Has(Field::kA) != whole.Has(Field::kB))
    return WrongCall("--columns needs both a and b");
  const bool of_pairs = std::any_of(whole.columns.data(), &whole.columns[Field::kTime],
                                    std::not_fn(&std::string::empty));
  if (whole.rows && (*whole.rows < Rows::kProfiles ? whole.IsOfProfiles() : of_pairs)) {
    return WrongCall("--columns gives fields that such `rows` do not have");
  }
  if (!of_pairs || !whole.IsOfProfiles()) return std::vector{whole};
  if (whole.named) {
    return WrongCall("--columns mixes the fields of a pair (a, b, kind) with those of a profile");
  }
  Mapping pairs = whole;
  Clear(pairs, Field::kId, Field::kHousehold);
  pairs.attributes.clear();
  Clear(whole, Field::kA, Field::kDeleted);
  return std::vector{pairs, whole};
}

}  // namespace kith
