#include "stream/files/table.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "kith/v1/events.pb.h"
#include "stream/codec/decoder.h"

namespace kith {
namespace {

constexpr std::array<std::array<std::string_view, 2>, 4> kPairNames = {
    {{"a", "b"}, {"source", "target"}, {"from", "to"}, {"user_id", "friend_id"}}};

std::string_view At(std::span<const std::string_view> cells, std::size_t column) {
  return column < cells.size() ? cells[column] : std::string_view();
}

// A count of `unit`s since 1970, with any fraction. Nullopt if the text is not a number.
std::optional<absl::StatusOr<Time>> FromNumber(std::string_view text, Duration unit) {
  const std::size_t point = std::min(text.find_first_of(".,"), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + point, whole);
  if (point == 0 || end != text.data() + point ||
      fraction.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  if (error != std::errc()) return BadInput("the number is too large");
  std::int64_t nanos = 0;
  std::int64_t place = unit.count();
  for (const char digit : fraction) nanos += (digit - '0') * (place /= 10);
  const std::int64_t per_second = std::chrono::seconds(1) / unit;
  return TimeFromUnix(whole / per_second,
                      whole % per_second * unit.count() + (text[0] == '-' ? -nanos : nanos));
}

}  // namespace

absl::StatusOr<std::optional<Table>> Table::FromHeader(std::span<const std::string_view> cells,
                                                       FileRole role, TimeSpelling spelling) {
  Table table;
  table.role_ = role;
  table.spelling_ = spelling;
  for (const std::string_view cell : cells) table.names_.push_back(Keyword(cell));
  if (!table.FindColumns()) return std::nullopt;

  std::vector<std::string> sorted = table.names_;
  std::erase(sorted, "");
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    return BadInput("two columns are named `{}`", *twice);
  }
  return table;
}

std::string_view Table::Expected(FileRole role) {
  constexpr std::array kColumns = {"`a,b` for friendships, or `id` for profiles", "`a,b,time`",
                                   "`a,b`", "`id,household`"};
  return kColumns[static_cast<std::size_t>(role)];
}

std::size_t Table::Find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(names_, name);
    if (found != names_.end()) return found - names_.begin();
  }
  return kAbsent;
}

bool Table::FindColumns() {
  if (role_ == FileRole::kHouseholds) {
    id_ = Find({"id"});
    label_ = Find({"household"});
    return id_ != kAbsent && label_ != kAbsent;
  }
  for (const auto [first, second] : kPairNames) {
    if (Find({first}) == kAbsent || Find({second}) == kAbsent) continue;
    id_ = Find({first});
    other_ = Find({second});
    time_ = Find({"time", "timestamp", "created_at", "date"});
    label_ = Find({role_ == FileRole::kInteractions ? "kind" : "op"});
    return role_ != FileRole::kInteractions || time_ != kAbsent;
  }
  id_ = Find({"id"});
  time_ = Find({"created_at"});
  return role_ == FileRole::kGraph && id_ != kAbsent;
}

absl::Status Table::Read(std::span<const std::string_view> cells,
                         absl::FunctionRef<void(Event&)> emit) {
  if (cells.size() > names_.size()) {
    return BadInput(
        "{} cells, but the header has {}: put a cell that holds the separator in quotes",
        cells.size(), names_.size());
  }
  Event event{.id = At(cells, id_), .other = At(cells, other_)};
  KITH_RETURN_IF_ERROR(ReadKind(cells, event));
  if (const std::string_view cell = At(cells, time_); !cell.empty()) {
    KITH_ASSIGN_OR_RETURN(const Time time, ReadTime(cell));
    if (event.kind == Event::Kind::kProfileCreated) {
      event.created_at = time;
    } else {
      event.stamp.time = time;
      event.timed = true;
    }
  } else if (role_ == FileRole::kInteractions) {
    return BadInput("an interaction needs a time");
  }
  if (role_ == FileRole::kCouples && event.other.empty()) return BadInput("an id is empty");
  KITH_RETURN_IF_ERROR(Check(event));
  emit(event);
  if (role_ == FileRole::kCouples) {
    std::swap(event.id, event.other);
    emit(event);
  }
  return absl::OkStatus();
}

absl::Status Table::ReadKind(std::span<const std::string_view> cells, Event& event) {
  using enum Event::Kind;
  const std::string_view label = At(cells, label_);
  if (role_ == FileRole::kCouples) {
    event.kind = kRelationshipDeclared;
    event.status = v1::in_relationship;
  } else if (role_ != FileRole::kGraph) {
    event.kind = role_ == FileRole::kInteractions ? kInteraction : kHouseholdDeclared;
    event.label = label;
  } else if (other_ != kAbsent) {
    const std::string op = label.empty() ? "add" : Keyword(label);
    if (op != "add" && op != "remove") return BadInput("`op` must be add or remove");
    event.kind = op == "add" ? kFriendshipCreated : kFriendshipRemoved;
  } else {
    attributes_.clear();
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (column == id_ || column == time_ || names_[column].empty()) continue;  // or an index
      if (!cells[column].empty()) attributes_.push_back({names_[column], cells[column]});
    }
    event.kind = kProfileCreated;
    event.attributes = attributes_;
  }
  return absl::OkStatus();
}

absl::StatusOr<Time> Table::ReadTime(std::string_view cell) const {
  const std::optional<absl::StatusOr<Time>> number =
      FromNumber(cell, spelling_.unit.value_or(std::chrono::seconds(1)));
  absl::StatusOr<Time> time = number ? *number : ParseTime(cell, spelling_.date_order);
  // A `time` may count from the start of a study, but no profile was made on the first day of 1970.
  const Time first_serial{std::chrono::seconds(kSpreadsheetDaysTo1970)};
  if (number && time.ok() && !spelling_.unit && other_ == kAbsent && *time >= first_serial &&
      *time < Time(std::chrono::days(1))) {
    time = BadInput("this looks like a spreadsheet's count of days. Format the column as a date");
  }
  if (time.ok()) return time;
  return BadInput("{} {}: {}{}", names_[time_], AsJson(cell.substr(0, 40)),
                  MessageOf(time.status()),
                  number ? ". All times need one unit: seconds, or that of --time-unit" : "");
}

}  // namespace kith
