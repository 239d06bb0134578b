#include "stream/codec/json_columns.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/text.h"
#include "state/profile.h"

namespace kith {
namespace {

using enum Field;

// Debezium counts from 1970 in days, seconds, milli-, micro- or nanoseconds, as the column's type
// has it. For any time from 1974 on, and any date, the size of the number tells which.
absl::StatusOr<Time> FromDatabaseNumber(std::int64_t number) {
  const auto within = [&](std::int64_t bound) { return -bound < number && number < bound; };
  if (within(100'000)) return TimeFromUnix(number * 86'400);
  std::int64_t per_second = 1;
  while (per_second < 1'000'000'000 && !within(100'000'000'000 * per_second)) per_second *= 1'000;
  return TimeFromUnix(number / per_second, number % per_second * (1'000'000'000 / per_second));
}

std::string LastPart(const std::string& path) { return path.substr(path.rfind('.') + 1); }

}  // namespace

JsonColumns::JsonColumns(const Mapping& mapping)
    : ids_(mapping.Has(kA) ? 2 : 1), has_time_unit_(mapping.spelling.unit.has_value()) {
  for (const Field field :
       {kA, kB, kId, kKind, kWeight, kNotPartners, kNotHousemates, kTime, kOp, kDeleted, kCreatedAt,
        kConsent, kOptOut, kStatus, kPartner, kHousehold}) {
    if (!mapping.Has(field)) continue;
    Add({.name = mapping.columns[field],
         .field = field,
         .holds_time = field == kTime || field == kCreatedAt || field == kDeleted,
         .protects = field == kConsent || field == kOptOut});
  }
  for (const auto& [given, column] : mapping.attributes) {
    // `person.age` must count as an age, but `home.city` is not `work.city`.
    const bool unique =
        std::ranges::count(mapping.attributes, LastPart(given),
                           [](const auto& other) { return LastPart(other.name); }) == 1;
    const std::string name = Keyword(unique ? LastPart(given) : given);
    Add({.name = column,
         .attribute = name,
         .holds_time = TellsAge(name) && name != "age",
         .protects = TellsAge(name)});
  }
}

void JsonColumns::Add(Column column) {
  if (column.name.find('.') != std::string::npos) {
    column.pointer = "/" + absl::StrReplaceAll(column.name, {{"~", "~0"}, {"/", "~1"}, {".", "/"}});
  }
  columns_.push_back(std::move(column));
}

absl::Status JsonColumns::Fill(JsonObject object, Pick pick, Row& row) {
  row.cells.fill({});
  row.attributes.clear();
  any_rows_ |= pick != Pick::kIds;
  absl::Status status;
  for (Column& column : std::span(columns_).first(pick == Pick::kIds ? ids_ : columns_.size())) {
    JsonValue value;
    const bool present = object[column.name].get(value) == simdjson::SUCCESS ||
                         (!column.pointer.empty() &&
                          object.at_pointer(column.pointer).get(value) == simdjson::SUCCESS);
    column.seen |= present;
    const bool needed =
        &column < columns_.data() + ids_ || (column.protects && pick == Pick::kDatabaseRow);
    if (!present && !needed) continue;

    const absl::StatusOr<std::string_view> text =
        present ? Spell(value, column, pick) : BadInput("the row has no `{}`", column.name);
    status.Update(text.status());
    if (column.field) {
      row.cells[*column.field] = text.value_or(column.field == kOptOut ? "yes" : "");
    } else if (text.ok() && !text->empty()) {
      row.attributes.push_back({column.attribute, *text});
    }
  }
  return status;
}

absl::StatusOr<std::string_view> JsonColumns::Spell(JsonValue value, const Column& column,
                                                    Pick pick) {
  std::string_view text;
  if (value.get(text) == simdjson::SUCCESS || value.is_null()) return text;
  if (std::int64_t number = 0; value.get(number) == simdjson::SUCCESS) {
    const bool is_flag = column.field == kDeleted && (number == 0 || number == 1);
    if (!column.holds_time || pick != Pick::kDatabaseRow || is_flag ||
        (has_time_unit_ && column.field)) {
      return spelt_.emplace_back(fmt::format_int(number).str());
    }
    const absl::StatusOr<Time> time = FromDatabaseNumber(number);
    if (!time.ok()) return BadInput("`{}`: {}", column.name, MessageOf(time.status()));
    return spelt_.emplace_back(FormatTime(*time).substr(0, column.field ? std::string::npos : 10));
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

std::vector<std::string> JsonColumns::Unseen() const {
  std::vector<std::string> names;
  for (const Column& column : columns_) {
    if (any_rows_ && !column.seen) names.push_back(column.name);
  }
  return names;
}

}  // namespace kith
