#include "state/profile.h"

#include <algorithm>

#include "base/text.h"

namespace kith {
namespace {

std::uint64_t ColumnOf(std::string_view name) {
  return StableHash(name) << 1 | (TellsAge(name) ? 1 : 0);
}
bool IsOfAge(std::uint64_t column) { return column % 2 == 1; }

Stamp StampOf(const Profile& profile, std::uint64_t column) {
  const auto own = std::ranges::find(profile.columns, column, &Profile::Column::name);
  if (own != profile.columns.end()) return own->stamp;
  return IsOfAge(column) ? profile.age_replaced_stamp : profile.replaced_stamp;
}

// Sorted, each name once, and empty where the value is unknown.
std::vector<Attribute> Given(const Event& event) {
  std::vector<Attribute> given;
  given.reserve(event.attributes.size());
  for (const auto [name, value] : event.attributes) {
    given.push_back({Keyword(name), std::string(MeansUnknown(value) ? "" : Trimmed(value))});
  }
  std::ranges::sort(given, {}, [](const Attribute& attribute) {
    return std::tuple<const std::string&, bool, const std::string&>(
        attribute.name, attribute.value.empty(), attribute.value);
  });
  given.erase(std::ranges::unique(given, {}, &Attribute::name).begin(), given.end());
  return given;
}

}  // namespace

StatedAge AgeIn(const Event& event, Time today) {
  StatedAge age;
  for (const auto [name, value] : event.attributes) {
    if (value != kUnchangedValue) age.Add(name, value, today);
  }
  return age;
}

void Profile::SetAttributes(const Event& event, Time today) {
  const bool gives_age = AgeIn(event, today).stated();
  const auto overrides = [&](std::uint64_t column) {
    return (gives_age || !IsOfAge(column)) && event.stamp.Follows(StampOf(*this, column));
  };
  std::vector<Attribute> given = Given(event);
  if (!event.merges) {
    std::erase_if(attributes, [&](const Attribute& old) {
      return !std::ranges::binary_search(given, old.name, {}, &Attribute::name) &&
             overrides(ColumnOf(old.name));
    });
  }
  if (attributes.empty()) attributes.reserve(given.size());
  if (event.merges && columns.empty()) columns.reserve(given.size());
  for (Attribute& attribute : given) {
    const std::uint64_t column = ColumnOf(attribute.name);
    if (attribute.value == kUnchangedValue || !overrides(column)) continue;
    if (IsOfAge(column)) age_key = event.key;
    std::erase_if(columns, [&](const Column& known) { return known.name == column; });
    if (event.merges) columns.push_back({column, event.stamp});
    auto place = std::ranges::lower_bound(attributes, attribute.name, {}, &Attribute::name);
    if (place != attributes.end() && place->name == attribute.name) place = attributes.erase(place);
    if (!attribute.value.empty()) attributes.insert(place, std::move(attribute));
  }

  const auto advance = [&](Stamp& stamp) {
    if (event.stamp.Follows(stamp)) stamp = event.stamp;
  };
  if (!event.merges) {
    std::erase_if(columns, [&](const Column& column) {
      return (gives_age || !IsOfAge(column.name)) && event.stamp.Follows(column.stamp);
    });
    advance(replaced_stamp);
    if (gives_age) advance(age_replaced_stamp);
  }
  advance(attributes_stamp);
  if (gives_age || event.lists_age)
    age_read_at = std::max(age_read_at, std::optional(event.stamp.time));
  if (gives_age) Tidy(today);
}

void Profile::Tidy(Time today) {
  std::erase_if(attributes,
                [](const Attribute& attribute) { return MeansUnknown(attribute.value); });
  age = {};
  for (const auto& [name, value] : attributes) age.Add(name, value, today);
}

void Profile::NoteCreation(Time time) {
  creations.insert(std::ranges::upper_bound(creations, time), time);
  for (std::size_t i = 2; i < creations.size();) {
    if (creations[i] > creations[i - 2] + kLongestAbsence) {
      ++i;
    } else {
      creations.erase(creations.begin() + static_cast<std::ptrdiff_t>(i) - 1);
    }
  }
}

void Profile::ForgetUpTo(Time time, Time today) {
  const auto forget = [&](Stamp& stamp) { return stamp.time <= time && (stamp = {}, true); };
  std::erase_if(attributes, [&](const Attribute& attribute) {
    return StampOf(*this, ColumnOf(attribute.name)).time <= time;
  });
  std::erase_if(columns, [&](const Column& column) { return column.stamp.time <= time; });
  for (Stamp* stamp : {&attributes_stamp, &replaced_stamp, &age_replaced_stamp}) forget(*stamp);
  if (age_read_at <= time) age_read_at.reset();
  Tidy(today);
  if (forget(consent_stamp)) consents = false;
  if (forget(relationship_stamp))
    std::tie(status, partner) = std::pair(v1::RelationshipStatus{}, kNobody);
  if (forget(household_stamp)) household.clear();
  if (forget(activity_stamp)) inactive = false;
  for (RowHistory& table : rows) table.ForgetUpTo(time);

  creations.erase(creations.begin(), std::ranges::upper_bound(creations, time));
  if (created_at <= time)
    created_at = creations.empty() ? std::nullopt : std::optional(creations.front());
}

std::optional<Time> Profile::ReturnedAfter() const {
  if (!erased_at) return std::nullopt;
  const auto* const first = std::ranges::upper_bound(creations, *erased_at);
  if (first == creations.end()) return std::nullopt;
  return std::max(*erased_at, *first - kLongestAbsence - Duration(1));
}

bool Profile::hidden() const { return inactive || std::ranges::any_of(rows, &RowHistory::hides); }

}  // namespace kith
