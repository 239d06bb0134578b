#include "stream/codec/row.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "kith/v1/events.pb.h"
#include "state/profile.h"
#include "stream/codec/decoder.h"

namespace kith {
namespace {

using enum Event::Kind;
using enum Field;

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

RowReader::RowReader(Mapping mapping, bool quotes_times)
    : mapping_(std::move(mapping)),
      quotes_times_(quotes_times),
      protects_(mapping_.Has(kConsent) || mapping_.Has(kOptOut) ||
                std::ranges::any_of(mapping_.attributes, [](const Mapping::Attribute& attribute) {
                  return TellsAge(Keyword(attribute.name));
                })) {}

absl::Status RowReader::Read(const Row& row, std::vector<Event>& events) const {
  const std::size_t first = events.size();
  const absl::StatusOr<Op> op = ReadOp(row);
  if (op.ok() && *op == Op::kSkip) return absl::OkStatus();
  absl::Status status = op.status();
  Event event;
  if (!row.cells[kTime].empty()) {
    const absl::StatusOr<Time> time = ReadTime(row, kTime);
    status.Update(time.status());
    event.timed = time.ok();
    event.stamp.time = time.value_or(Time::min());
  }
  status.Update(of_pairs() ? ReadPair(row, op.value_or(Op::kAdd), event, events)
                           : ReadProfile(row, op.value_or(Op::kAdd), event, events));
  if (!status.ok() && !protects_) events.resize(first);
  return status;
}

absl::Status RowReader::ReadDeletion(const Row& row, std::vector<Event>& events) const {
  return of_pairs() ? ReadPair(row, Op::kRemove, {}, events)
                    : ReadProfile(row, Op::kRemove, {}, events);
}

absl::Status RowReader::ReadPair(const Row& row, Op op, Event event,
                                 std::vector<Event>& events) const {
  event.id = row.cells[kA];
  event.other = row.cells[kB];
  if (op == Op::kAdd && !row.cells[kWeight].empty()) {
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
    event.label = row.cells[kKind];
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
                                    std::vector<Event>& events) const {
  event.id = row.cells[kId];
  if (mapping_.rows == Rows::kDeclarations) {
    return op == Op::kAdd ? ReadDeclarations(row, event, events)
                          : ReadDeclarations({}, event, events);
  }
  if (op == Op::kRemove) {
    event.kind = kProfileDeleted;
    return Add(event, events);
  }
  absl::Status status = ReadAttributes(row, event, events);
  status.Update(ReadDeclarations(row, event, events));
  return status;
}

absl::Status RowReader::ReadAttributes(const Row& row, Event event,
                                       std::vector<Event>& events) const {
  absl::Status status;
  if (!row.cells[kCreatedAt].empty()) {
    const absl::StatusOr<Time> time = ReadTime(row, kCreatedAt);
    status = time.status();
    if (time.ok()) event.created_at = *time;
  }
  event.kind = kProfileCreated;
  event.attributes = row.attributes;
  const absl::Status whole = Add(event, events);
  if (whole.ok()) return status;

  const auto age = std::ranges::find_if(
      row.attributes, [](const AttributeView& attribute) { return TellsAge(attribute.name); });
  if (age != row.attributes.end()) {
    event.attributes = {age, 1};
    Add(event, events).IgnoreError();
  }
  return whole;
}

absl::Status RowReader::ReadDeclarations(const Row& row, Event event,
                                         std::vector<Event>& events) const {
  absl::Status status;
  if (mapping_.Has(kConsent) || mapping_.Has(kOptOut)) {
    const std::optional<bool> agreed =
        mapping_.Has(kConsent) ? ReadTruth(row.cells[kConsent]) : true;
    const std::optional<bool> refused = ReadTruth(row.cells[kOptOut]);
    if (!agreed || !refused) {
      status = BadInput(
          "`{}` is neither true nor false, so the profile is withheld. List its values as "
          "words.yes and words.no",
          mapping_.columns[agreed ? kOptOut : kConsent]);
    }
    event.kind = kConsentChanged;
    event.allowed = agreed == true && refused == false;
    status.Update(Add(event, events));
  }
  if (mapping_.Has(kHousehold)) {
    event.kind = kHouseholdDeclared;
    event.label = row.cells[kHousehold];
    status.Update(Add(event, events));
  }
  if (!mapping_.Has(kStatus) && !mapping_.Has(kPartner)) return status;

  event.kind = kRelationshipDeclared;
  event.label = {};
  event.other = row.cells[kPartner];
  event.status = event.other.empty() ? v1::unknown : v1::in_relationship;
  const std::string word(Translate(row.cells[kStatus],
                                   {"single", "in_relationship", "engaged", "married", "unknown"}));
  if (row.cells[kStatus].empty() || v1::RelationshipStatus_Parse(word, &event.status)) {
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
  const std::string_view cell = row.cells[kOp];
  const std::string_view op = cell.empty() ? "add" : Translate(cell, {"add", "remove", "skip"});
  if (op.empty()) {
    return BadInput(
        "`{}` must be add or remove. --columns takes other values as words.add, words.remove and "
        "words.skip",
        mapping_.columns[kOp]);
  }
  if (op != "add") return op == "skip" ? Op::kSkip : Op::kRemove;
  if (row.cells[kDeleted].empty()) return Op::kAdd;
  if (const auto deleted = ReadTruth(row.cells[kDeleted])) return *deleted ? Op::kRemove : Op::kAdd;
  KITH_RETURN_IF_ERROR(ReadTime(row, kDeleted).status());
  return Op::kRemove;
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
                  quotes_times_ ? " " + AsJson(cell.substr(0, 40)) : "", MessageOf(time.status()),
                  !number         ? ""
                  : quotes_times_ ? ". All times need one unit: seconds, or that of --time-unit"
                                  : ". Numbers are seconds, unless --columns gives a time_unit");
}

std::optional<bool> RowReader::ReadTruth(std::string_view cell) const {
  const std::string_view word = cell.empty() ? "no" : Translate(cell, {"yes", "no"});
  return word.empty() ? std::nullopt : std::optional(word == "yes");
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
