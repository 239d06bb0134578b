#include "stream/codec/json_columns.h"

#include <algorithm>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/text.h"
#include "state/age.h"
#include "stream/codec/json_mender.h"

namespace kith {
namespace {

using enum Field;
using Text = std::string_view;

constexpr std::ptrdiff_t kMostAgesFound = 8;

std::string LastPart(const std::string& path) { return path.substr(path.rfind('.') + 1); }

// MongoDB wraps what JSON has no type for, as in {"$date":{"$numberLong":"1"}}. Says if it was a
// date.
bool Unwrap(JsonValue& value) {
  bool date = false;
  for (JsonObject object; value.get(object) == simdjson::SUCCESS && object.size() == 1 &&
                          object.begin().key().starts_with('$');) {
    date |= object.begin().key() == "$date";
    value = object.begin().value();
  }
  return date;
}

}  // namespace

JsonColumns::JsonColumns(const Mapping& mapping)
    : ids_(mapping.Has(kA) ? 2 : 1),
      has_time_unit_(mapping.spelling.unit.has_value()),
      finds_ages_(!mapping.Has(kA) && !mapping.HasAge()) {
  for (const Field field :
       {kA, kB, kId, kKind, kWeight, kNotPartners, kNotHousemates, kTime, kOp, kDeleted, kCreatedAt,
        kConsent, kOptOut, kInactive, kStatus, kPartner, kHousehold}) {
    if (!mapping.Has(field)) continue;
    Add({.name = mapping.columns[field],
         .field = field,
         .holds_time = field == kTime || field == kCreatedAt || field == kDeleted,
         .protects = field == kConsent || field == kOptOut || field == kInactive});
  }
  for (const auto& [given, column] : mapping.attributes) {
    // `home.city` is not `work.city`.
    const bool unique =
        std::ranges::count(mapping.attributes, LastPart(given),
                           [](const auto& other) { return LastPart(other.name); }) == 1;
    const std::string name = Keyword(unique ? LastPart(given) : given);
    Add({.name = column, .attribute = name, .protects = TellsAge(name)});
  }
}

void JsonColumns::Add(Column column) {
  if (column.name.find('.') != std::string::npos) {
    column.pointer = "/" + absl::StrReplaceAll(column.name, {{"~", "~0"}, {"/", "~1"}, {".", "/"}});
  }
  column.holds_time |= !column.field && AgeColumnOf(column.attribute) >= AgeColumn::kBirthYear;
  columns_.push_back(std::move(column));
}

void JsonColumns::FindAges(JsonObject row) {
  if (!finds_ages_) return;
  for (const auto field : row) {
    if (!TellsAge(field.key) || std::ranges::count(columns_, field.key, &Column::name) > 0)
      continue;
    if (std::ranges::count(columns_, true, &Column::found) == kMostAgesFound) return;
    Add({.name = std::string(field.key), .attribute = Keyword(field.key), .found = true});
  }
}

void JsonColumns::LearnTypes(const Contents& contents, bool of_key) {
  if (contents.same_schema || (!contents.schema && (of_key || !typed_))) return;
  typed_ = contents.schema.has_value();
  for (Column& column : std::span(columns_).first(of_key ? ids_ : columns_.size())) {
    const auto type = typed_ ? ColumnType::Of(*contents.schema, column.name) : std::nullopt;
    if (type || !of_key) column.type = type;
  }
}

Text JsonColumns::defaulted() const {
  const auto found = std::ranges::find_if(columns_, [](const Column& column) {
    return column.protects && column.type && column.type->hides_null;
  });
  return found == columns_.end() ? Text() : found->name;
}

absl::Status JsonColumns::Fill(JsonObject object, Pick pick, Time now, Row& row) {
  row.cells.fill({});
  row.attributes.clear();
  any_rows_ |= pick != Pick::kIds;
  if (pick != Pick::kIds) lacking_ = {};
  absl::Status status;
  for (Column& column : std::span(columns_).first(pick == Pick::kIds ? ids_ : columns_.size())) {
    JsonValue value;
    const bool present = object[column.name].get(value) == simdjson::SUCCESS ||
                         (!column.pointer.empty() &&
                          object.at_pointer(column.pointer).get(value) == simdjson::SUCCESS);
    column.seen |= present;
    const bool needed =
        &column < columns_.data() + ids_ || (column.protects && pick == Pick::kDatabaseRow);
    if (!present && !needed) {
      if (!column.protects || pick == Pick::kDocument) continue;
      lacking_ = column.name;
      // Silence does not take back an opt-out.
      if (column.field == kOptOut || column.field == kInactive)
        row.cells[*column.field] = kUnchangedValue;
      continue;
    }

    const absl::StatusOr<Text> text =
        present ? Spell(value, column, pick, now) : BadInput("the row has no `{}`", column.name);
    status.Update(text.status());
    if (column.field) {
      row.cells[*column.field] =
          text.value_or(column.field == kOptOut || column.field == kInactive ? "yes" : "");
    } else if (text.ok() || TellsAge(column.attribute)) {
      row.attributes.push_back({column.attribute, text.value_or(kUnreadableAge)});
    }
  }
  return status;
}

absl::StatusOr<Text> JsonColumns::Spell(JsonValue value, const Column& column, Pick pick,
                                        Time now) {
  const bool is_date = value.is_object() && Unwrap(value);
  Text text;
  std::int64_t number = 0;
  const bool is_text = value.get(text) == simdjson::SUCCESS;
  if (is_date && (is_text ? absl::SimpleAtoi({text.data(), text.size()}, &number)
                          : value.get(number) == simdjson::SUCCESS)) {
    Column dated = column;
    dated.type = {.unit = std::chrono::milliseconds(1)};
    return SpellNumber(number, dated, pick, now);
  }
  if (text == kUnreadableValue) return BadInput("`{}` is not Unicode text", column.name);
  if (is_text && column.type && column.type->scale) {
    if (auto decimal = SpellDecimal(text, *column.type->scale))
      return spelt_.emplace_back(*std::move(decimal));
  }
  if (is_text || value.is_null()) return text;
  if (value.get(number) == simdjson::SUCCESS) return SpellNumber(number, column, pick, now);

  if (JsonObject object;
      value.get(object) == simdjson::SUCCESS && object.size() == 2) {  // with a scale of its own
    auto decimal = SpellDecimal(FieldOf<Text>(object, "value").value_or(""),
                                FieldOf<std::int64_t>(object, "scale").value_or(-1));
    if (decimal) return spelt_.emplace_back(*std::move(decimal));
  }
  if (value.is_object() || value.is_array()) {
    return BadInput("`{0}` is not a single value: name a part of it, as in `{0}.name`",
                    column.name);
  }
  const bool is_id =
      column.field && !column.holds_time && !column.protects && column.field != kWeight;
  if (is_id && value.type() == simdjson::dom::element_type::DOUBLE) {
    return BadInput("`{}` must be a string or a whole number", column.name);
  }
  return spelt_.emplace_back(simdjson::minify(value));
}

absl::StatusOr<Text> JsonColumns::SpellNumber(std::int64_t number, const Column& column, Pick pick,
                                              Time now) {
  const Text digits = spelt_.emplace_back(fmt::format_int(number).str());
  if (!column.holds_time) return digits;
  absl::StatusOr<Time> time;
  if (column.type && column.type->unit) {
    time = TimeFromUnits(number, *column.type->unit);
  } else if (pick < Pick::kDocument) {
    return digits;
  } else if (column.field) {
    if (has_time_unit_ || (column.field == kDeleted && (number == 0 || number == 1))) return digits;
    time = TimeFromCount(number);
  } else {
    // With no schema, this may be a year or a DATE. One that cannot be a year of birth is the
    // latter.
    const auto born = column.type || number == 0 ? std::nullopt : ReadBirthDate(digits, now);
    const bool is_year = number >= 1900 && born && FormatTime(*born).starts_with(digits);
    if (!born || is_year || AgeColumnOf(column.attribute) == AgeColumn::kBirthYear) return digits;
    time = *born;
  }
  if (time.ok())
    return spelt_.emplace_back(FormatTime(*time).substr(0, column.field ? std::string::npos : 10));
  if (column.field == kDeleted) return Text();  // a date for "never"
  return BadInput("`{}`: {}", column.name, MessageOf(time.status()));
}

std::vector<std::string> JsonColumns::Unseen() const {
  std::vector<std::string> names;
  for (const Column& column : columns_) {
    if (any_rows_ && !column.seen) names.push_back(column.name);
  }
  return names;
}

}  // namespace kith
