#include "stream/codec/row.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "kith/v1/events.pb.h"
#include "state/age.h"
#include "stream/codec/decoder.h"

namespace kith {
namespace {

using enum Event::Kind;
using enum Field;

// No row was deleted before this. Such a date is a database's zero in some time zone, or its
// greatest date in another unit.
constexpr Time kEarliestEnd = std::chrono::sys_days(std::chrono::year(1980) / 1 / 1);
// A date further off than this means "never".
constexpr Duration kFurthestEnd = std::chrono::years(10);

// Theirs and ours. The user's own words come first.
constexpr std::array<std::array<std::string_view, 2>, 13> kUsualWords = {
    {{"true", "yes"},
     {"t", "yes"},
     {"y", "yes"},
     {"1", "yes"},
     {"1.0", "yes"},
     {"false", "no"},
     {"f", "no"},
     {"n", "no"},
     {"0", "no"},
     {"0.0", "no"},
     {"in_a_relationship", "in_relationship"},
     {"added", "add"},
     {"removed", "remove"}}};

// A count of `unit`s since 1970, with any fraction. Nullopt if the text is not a number.
std::optional<absl::StatusOr<Time>> FromNumber(std::string_view text, Duration unit) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
  std::string_view fraction(end, text.end());
  if (fraction.starts_with('.') || fraction.starts_with(',')) fraction.remove_prefix(1);
  if (end == text.begin() || fraction.find_first_not_of("0123456789") != std::string::npos) {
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

absl::Status Add(const Event& event, std::vector<Event>& events) {
  KITH_RETURN_IF_ERROR(Check(event));
  events.push_back(event);
  return absl::OkStatus();
}

}  // namespace

RowReader::RowReader(Mapping mapping, bool from_table)
    : mapping_(std::move(mapping)),
      from_table_(from_table),
      has_age_(mapping_.HasAge()),
      protects_(!of_pairs() &&
                (!from_table || has_age_ || deletes_softly() || mapping_.Has(kConsent) ||
                 mapping_.Has(kOptOut) || mapping_.Has(kInactive))) {}

absl::Status RowReader::Read(const Row& row, Time now, std::vector<Event>& events) {
  const std::size_t first = events.size();
  const absl::StatusOr<Op> op = ReadOp(row);
  if (op.ok() && *op == Op::kSkip) return absl::OkStatus();
  absl::Status status = op.status();
  Event event;
  if (!Known(row, kTime).empty()) {
    absl::StatusOr<Time> time = ReadTime(row, kTime);
    if (const absl::Status ahead = CheckNotAhead(time.value_or(now), now); !ahead.ok()) {
      time = BadInput("`{}`: {}", mapping_.columns[kTime], MessageOf(ahead));
    }
    status.Update(time.status());
    event.timed = time.ok();
    event.stamp.time = time.value_or(Time::min());
  }
  std::optional<Time> end;
  if (op.ok() && *op == Op::kRemove) {
    end = Time::min();
  } else if (!row.cells[kDeleted].empty()) {
    const absl::StatusOr<std::optional<Time>> read = ReadEnd(row);
    status.Update(read.status());
    end = read.value_or(std::nullopt);
  }
  if (!end || *end > now) status.Update(ReadAs(Op::kAdd, row, event, events));
  if (end && *end < now + kFurthestEnd) {
    event.due = *end;
    event.scheduled = *end > now;
    status.Update(ReadAs(Op::kRemove, row, event, events));
  }
  if (!status.ok() && !protects_) events.resize(first);
  return status;
}

absl::Status RowReader::ReadDeletion(const Row& row, std::vector<Event>& events) {
  return ReadAs(Op::kRemove, row, {}, events);
}

void RowReader::Withhold(std::string_view id, std::vector<Event>& events) {
  if (has_age_) {
    ages_ = {{"age", kUnreadableAge}};
    Add({.kind = kProfileCreated, .id = id, .attributes = ages_, .merges = true}, events)
        .IgnoreError();
  }
  if (deletes_softly() || mapping_.Has(kConsent) || mapping_.Has(kOptOut) ||
      mapping_.Has(kInactive)) {
    Add({.kind = kConsentChanged, .id = id}, events).IgnoreError();
  }
}

absl::Status RowReader::ReadAs(Op op, const Row& row, const Event& event,
                               std::vector<Event>& events) {
  return of_pairs() ? ReadPair(row, op, event, events) : ReadProfile(row, op, event, events);
}

absl::Status RowReader::ReadPair(const Row& row, Op op, Event event,
                                 std::vector<Event>& events) const {
  event.id = row.cells[kA];
  event.other = row.cells[kB];
  if (op == Op::kAdd && !Known(row, kWeight).empty()) {
    const absl::StatusOr<std::uint32_t> weight = ParseWeight(row.cells[kWeight]);
    if (!weight.ok()) {
      return BadInput("`{}`: {}. If it is something else, give --columns weight=none",
                      mapping_.columns[kWeight], MessageOf(weight.status()));
    }
    event.weight = *weight;
  }
  if (mapping_.rows == Rows::kCorrections) {
    event.kind = kPairCorrected;
    if (op == Op::kAdd) {
      KITH_ASSIGN_OR_RETURN(event.correction, ReadCorrection(row));
    }
    return Add(event, events);
  }
  if (mapping_.rows == Rows::kFriendships) {
    event.kind = op == Op::kAdd ? kFriendshipCreated : kFriendshipRemoved;
    return Add(event, events);
  }
  if (mapping_.rows == Rows::kInteractions) {
    if (op == Op::kRemove) return absl::OkStatus();  // it has still happened
    if (mapping_.Has(kTime) && !event.timed) return BadInput("an interaction needs a time");
    event.kind = kInteraction;
    event.label = Known(row, kKind);
    return Add(event, events);
  }
  event.kind = kRelationshipDeclared;
  event.status = op == Op::kAdd ? v1::in_relationship : v1::unknown;
  KITH_RETURN_IF_ERROR(Add(event, events));
  std::swap(event.id, event.other);
  return Add(event, events);
}

// A row with no flags, such as a block, rules out both.
absl::StatusOr<Correction> RowReader::ReadCorrection(const Row& row) const {
  if (!mapping_.Has(kNotPartners) && !mapping_.Has(kNotHousemates)) return Correction{true, true};
  const std::optional<bool> partners = ReadTruth(row.cells[kNotPartners]);
  const std::optional<bool> housemates = ReadTruth(row.cells[kNotHousemates]);
  if (partners && housemates) return Correction{*partners, *housemates};
  return BadInput("`{}` is neither true nor false. List its values as words.yes and words.no",
                  mapping_.columns[partners ? kNotHousemates : kNotPartners]);
}

absl::Status RowReader::ReadProfile(const Row& row, Op op, Event event,
                                    std::vector<Event>& events) {
  event.id = row.cells[kId];
  const bool is_profile = mapping_.rows == Rows::kProfiles;
  // A plain table has no deletes, and so no need to tell them from updates.
  const bool followed = is_profile && (!from_table_ || deletes_softly());
  if (is_profile && op == Op::kRemove) {
    event.kind = kProfileDeleted;
    event.row = RowOp::kDelete;
    return Add(event, events);
  }
  const Row empty;
  const Row& said = op == Op::kAdd ? row : empty;
  absl::Status status;
  if (is_profile || !row.attributes.empty() || !mapping_.attributes.empty()) {
    Event own = event;
    own.row = followed ? RowOp::kInsert : RowOp::kNone;
    own.timed &= is_profile;  // a table on the side does not say when a profile was made
    status = ReadAttributes(said, own, events);
  }
  status.Update(ReadStanding(said, event, events));
  status.Update(ReadDeclarations(said, event, events));
  return status;
}

absl::Status RowReader::ReadAttributes(const Row& row, Event event, std::vector<Event>& events) {
  absl::Status status;
  if (!Known(row, kCreatedAt).empty()) {
    const absl::StatusOr<Time> time = ReadTime(row, kCreatedAt);
    status = time.status();
    if (time.ok()) event.created_at = *time;
  }
  event.kind = kProfileCreated;
  event.merges = true;
  event.lists_age = has_age_;
  event.attributes = row.attributes;
  if (row.cells[kId].empty()) {  // the row is withdrawn
    cleared_.clear();
    for (const Mapping::Attribute& attribute : mapping_.attributes)
      cleared_.push_back({attribute.name, ""});
    event.attributes = cleared_;
  }
  const absl::Status whole = Add(event, events);
  if (whole.ok()) return status;
  event.attributes = ages_ = AgesAmong(row.attributes);
  Add(event, events).IgnoreError();
  return whole;
}

absl::Status RowReader::ReadStanding(const Row& row, Event event,
                                     std::vector<Event>& events) const {
  absl::Status status;
  const auto unsure = [&](Field field) {
    status.Update(
        BadInput("`{}` is neither true nor false, so the profile is withheld. List its values as "
                 "words.yes and words.no",
                 mapping_.columns[field]));
  };
  if (mapping_.Has(kInactive) && row.cells[kInactive] != kUnchangedValue) {
    const std::optional<bool> inactive = ReadTruth(row.cells[kInactive]);
    if (!inactive) unsure(kInactive);
    event.kind = kActivityChanged;
    event.allowed = inactive == false;
    status.Update(Add(event, events));
  }
  if (!mapping_.Has(kConsent) && !mapping_.Has(kOptOut)) return status;

  const bool silent = row.cells[kOptOut] == kUnchangedValue;
  const std::optional<bool> agreed = mapping_.Has(kConsent) ? ReadTruth(row.cells[kConsent]) : true;
  const std::optional<bool> refused = silent ? false : ReadTruth(row.cells[kOptOut]);
  if (!agreed || !refused) unsure(agreed ? kOptOut : kConsent);
  event.kind = kConsentChanged;
  event.allowed = agreed == true && refused == false;
  event.merges = silent && event.allowed;
  status.Update(Add(event, events));
  return status;
}

absl::Status RowReader::ReadDeclarations(const Row& row, Event event,
                                         std::vector<Event>& events) const {
  absl::Status status;
  if (mapping_.Has(kHousehold) && row.cells[kHousehold] != kUnchangedValue) {
    event.kind = kHouseholdDeclared;
    event.label = Known(row, kHousehold);
    status.Update(Add(event, events));
  }
  if (row.cells[kStatus] == kUnchangedValue || row.cells[kPartner] == kUnchangedValue)
    return status;
  if (!mapping_.Has(kStatus) && !mapping_.Has(kPartner)) return status;

  event.kind = kRelationshipDeclared;
  event.label = {};
  event.other = Known(row, kPartner);
  event.status = event.other.empty() ? v1::unknown : v1::in_relationship;
  const std::string word(Translate(row.cells[kStatus],
                                   {"single", "in_relationship", "engaged", "married", "unknown"}));
  if ((word.empty() && MeansUnknown(row.cells[kStatus])) ||
      v1::RelationshipStatus_Parse(word, &event.status)) {
    status.Update(Add(event, events));
  } else {
    status.Update(BadInput(
        "`{}` must be single, in_relationship, engaged, married or unknown. List other values as "
        "words.single and so on",
        mapping_.columns[kStatus]));
  }
  return status;
}

absl::StatusOr<RowReader::Op> RowReader::ReadOp(const Row& row) const {
  // A dash may well stand for a removal.
  const std::string_view cell = row.cells[kOp] == "-" ? "-" : Known(row, kOp);
  const std::string_view op = cell.empty() ? "add" : Translate(cell, {"add", "remove", "skip"});
  if (op.empty()) {
    return BadInput(
        "`{}` must be add or remove. --columns takes other values as words.add, words.remove and "
        "words.skip",
        mapping_.columns[kOp]);
  }
  return op == "add" ? Op::kAdd : op == "skip" ? Op::kSkip : Op::kRemove;
}

absl::StatusOr<std::optional<Time>> RowReader::ReadEnd(const Row& row) const {
  const std::string_view cell = row.cells[kDeleted];
  if (const auto deleted = ReadTruth(cell))
    return *deleted ? std::optional(Time::min()) : std::nullopt;
  const std::string word = Keyword(cell);
  if (word.find_first_not_of("0_:./t") == std::string::npos || word.ends_with("infinity") ||
      word == "never") {
    return std::nullopt;
  }
  absl::StatusOr<Time> time = ParseTime(cell, mapping_.spelling.date_order);
  if (const auto number =
          FromNumber(cell, mapping_.spelling.unit.value_or(std::chrono::seconds(1)))) {
    // A small number is a code, or counts from the start of a study.
    if (number->ok() && **number > Time() && **number < kEarliestEnd) return Time::min();
    std::int64_t count = 0;
    std::from_chars(cell.begin(), cell.end(), count);
    time = number->ok() || mapping_.spelling.unit ? *number : TimeFromCount(count);
  } else if (!time.ok() && mapping_.spelling.date_order == DateOrder::kUnknown) {
    // Whether the day or the month comes first, it has come once both have.
    const absl::StatusOr<Time> one = ParseTime(cell, DateOrder::kDayFirst);
    const absl::StatusOr<Time> other = ParseTime(cell, DateOrder::kMonthFirst);
    if (one.ok() && other.ok()) time = std::max(*one, *other);
  }
  if (!time.ok() && !IsBeyondRange(time.status())) return ReadTime(row, kDeleted).status();
  return time.ok() && *time >= kEarliestEnd ? std::optional(*time) : std::nullopt;
}

absl::StatusOr<Time> RowReader::ReadTime(const Row& row, Field field) const {
  const std::string_view cell = row.cells[field];
  const TimeSpelling& spelling = mapping_.spelling;
  const std::optional<absl::StatusOr<Time>> number =
      FromNumber(cell, spelling.unit.value_or(std::chrono::seconds(1)));
  absl::StatusOr<Time> time = number ? *number : ParseTime(cell, spelling.date_order);
  // A `time` may count from the start of a study, but no profile was made on the first day of 1970.
  const Time first_serial{std::chrono::seconds(kSpreadsheetDaysTo1970)};
  if (number && time.ok() && !spelling.unit && field == kCreatedAt && *time >= first_serial &&
      *time < Time(std::chrono::days(1))) {
    time = BadInput("this looks like a spreadsheet's count of days. Format the column as a date");
  }
  if (time.ok()) return time;
  return BadInput("{}{}: {}{}", mapping_.columns[field],
                  from_table_ ? " " + AsJson(cell.substr(0, 40)) : "", MessageOf(time.status()),
                  !number       ? ""
                  : from_table_ ? ". All times need one unit: seconds, or that of --time-unit"
                                : ". Numbers are seconds, unless --columns gives a time_unit");
}

std::optional<bool> RowReader::ReadTruth(std::string_view cell) const {
  const std::string_view word = cell.empty() ? "no" : Translate(cell, {"yes", "no"});
  if (word.empty() && !MeansUnknown(cell)) return std::nullopt;
  return word == "yes";
}

std::string_view RowReader::Known(const Row& row, Field field) const {
  const std::string_view cell = row.cells[field];
  if (cell.empty() || !MeansUnknown(cell)) return cell;
  const bool listed = field == kOp && std::ranges::count(mapping_.words, Keyword(cell),
                                                         &Mapping::Synonym::theirs) > 0;
  return listed ? cell : std::string_view();
}

std::string_view RowReader::Translate(std::string_view cell,
                                      std::initializer_list<std::string_view> ours) const {
  const auto among_ours = [&](std::string_view word) {
    const auto* const found = std::ranges::find(ours, word);
    return found == ours.end() ? std::string_view() : *found;
  };
  const std::string word = Keyword(cell);
  for (const Mapping::Synonym& listed : mapping_.words) {
    if (listed.theirs == word && !among_ours(listed.ours).empty()) return listed.ours;
  }
  for (const auto& [theirs, usual] : kUsualWords) {
    if (theirs == word) return among_ours(usual);
  }
  return among_ours(word);
}

}  // namespace kith
