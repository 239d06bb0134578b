#include "infer/household/column.h"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>

#include "base/parallel.h"
#include "base/text.h"
#include "infer/household/place.h"

namespace kith {
namespace {

constexpr std::size_t kValuesForType = 200;
constexpr double kShareForType = 0.9;
constexpr std::size_t kMostExactDigits = 15;  // a longer number is an id, which a double would blur

// An unequal level is at least as close as each of its first bounds.
constexpr std::array<float, kUnequalLevels - 1> kRankBounds = {
    0x1p-2, 0x1p-3, 0x1p-4, 0x1p-5, 0x1p-6, 0x1p-7, 0x1p-8, 0x1p-10, 0x1p-12, 0x1p-14, 0x1p-17};
constexpr std::array<double, kUnequalLevels - 1> kKilometreBounds = {1000, 300, 100, 30,   10,  3,
                                                                     1,    0.3, 0.1, 0.03, 0.01};

template <class Bounds>
Level LevelOf(typename Bounds::value_type gap, const Bounds& bounds) {
  Level level = 0;
  for (const auto bound : bounds) level += gap < bound ? 1 : 0;
  return level;
}

std::optional<double> ParseNumber(std::string_view text) {
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  double amount = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), amount);
  const bool whole = number.find('.') == std::string::npos;
  const bool code =
      whole && (number.size() > kMostExactDigits || (number.size() > 1 && number[0] == '0'));
  if (error != std::errc() || *end != '\0' || !(std::abs(amount) < 1e30) || code)
    return std::nullopt;
  return amount + 0.0;  // never -0
}

double Days(Time time) { return Seconds(time.time_since_epoch()) / 86'400; }

std::optional<double> ParseDays(std::string_view folded, DateOrder order) {
  if (folded.find_first_of("0123456789") == std::string_view::npos) return std::nullopt;
  const absl::StatusOr<Time> time = ParseTime(absl::AsciiStrToUpper(std::string(folded)), order);
  return time.ok() ? std::optional(Days(*time)) : std::nullopt;
}

// How many of the texts are read, or 0 as soon as too many are not.
template <class Read>
std::size_t Readable(std::span<const std::string_view> texts, double share, Read read) {
  std::size_t failed = 0;
  for (const std::string_view text : texts) {
    failed += read(text) ? 0 : 1;
    if (static_cast<double>(failed) > (1 - share) * static_cast<double>(texts.size())) return 0;
  }
  return texts.size() - failed;
}

}  // namespace

Column::Column(std::string name, std::optional<AttributeType> type, const Population& population,
               std::span<const ProfileId> people)
    : name_(std::move(name)), type_(type.value_or(AttributeType::kCategory)) {
  if (name_ == kCreatedAt) {
    type_ = AttributeType::kDate;
  } else {
    InferType(population, people, type.has_value());
  }
  std::vector<std::uint64_t> values;
  for (const auto& traits : population.traits) {
    if (const auto value = traits ? ValueOf(*traits) : std::nullopt) values.push_back(*value);
  }
  Count(values);
}

void Column::InferType(const Population& population, std::span<const ProfileId> people,
                       bool given) {
  std::vector<std::string_view> texts;
  for (auto id = people.begin(); id != people.end() && texts.size() < kValuesForType; ++id) {
    if (const auto text = population.traits[*id]->Value(name_); !text.empty())
      texts.push_back(text);
  }
  if (!given && Readable(texts, kShareForType, ParseNumber) > 0) {
    type_ = AttributeType::kNumber;
  } else if (!given && Readable(texts, kShareForType, Place::Parse) > 0) {
    type_ = AttributeType::kPlace;
  } else if (!given || type_ == AttributeType::kDate) {
    const auto dates = [&](DateOrder order) {
      return Readable(texts, given ? 0 : kShareForType,
                      [&](std::string_view text) { return ParseDays(text, order); });
    };
    const std::size_t day_first = dates(DateOrder::kDayFirst);
    const std::size_t month_first = dates(DateOrder::kMonthFirst);
    if (day_first + month_first > 0) type_ = AttributeType::kDate;
    if (month_first > day_first) date_order_ = DateOrder::kMonthFirst;
  }
}

std::optional<std::uint64_t> Column::ValueOf(const Traits& traits) const {
  const auto bits = [](const auto& value) {
    return value ? std::optional(std::bit_cast<std::uint64_t>(*value)) : std::nullopt;
  };
  if (name_ == kCreatedAt && traits.created_at)
    return bits(std::optional(Days(*traits.created_at)));
  const std::string_view text = traits.Value(name_);
  if (text.empty()) return std::nullopt;
  switch (type_) {
    case AttributeType::kNumber:
      return bits(ParseNumber(text));
    case AttributeType::kDate:
      return bits(ParseDays(text, date_order_));
    case AttributeType::kPlace:
      return bits(Place::Parse(text));
    default:
      return StableHash(text);
  }
}

void Column::Count(const std::vector<std::uint64_t>& values) {
  known_ = static_cast<double>(values.size());
  absl::flat_hash_map<std::uint64_t, std::uint32_t> counts;
  double equal_pairs = 0;
  for (const std::uint64_t value : values) equal_pairs += counts[value]++;
  if (known_ > 1) chance_ = 2 * equal_pairs / (known_ * (known_ - 1));

  for (const auto& [value, count] : counts) {
    if (ordered()) steps_.push_back({std::bit_cast<double>(value), 0, count});
    if (!ordered() && count >= 3) crowds_.emplace(value, count);
  }
  std::ranges::sort(steps_, {}, &Step::amount);
  for (std::size_t i = 1; i < steps_.size(); ++i) {
    steps_[i].below = steps_[i - 1].below + steps_[i - 1].count;
  }
}

std::pair<double, double> Column::Locate(double amount) const {
  const auto middle = [&](const Step& step) { return (step.below + step.count / 2.0) / known_; };
  const auto next = std::ranges::lower_bound(steps_, amount, {}, &Step::amount);
  if (next != steps_.end() && next->amount == amount) return {middle(*next), next->count};
  if (steps_.size() < 2) return {0.5, 1};
  // Past the ends, as for everyone who joins after the fit, ranks go on at their mean pace.
  const bool inside = next != steps_.begin() && next != steps_.end();
  const Step& low = inside ? next[-1] : steps_.front();
  const Step& high = inside ? *next : steps_.back();
  const double part = (amount - low.amount) / (high.amount - low.amount);
  return {std::clamp(std::lerp(middle(low), middle(high), part), -100.0, 100.0), 1};
}

Cell Column::Read(const Traits& traits) const {
  const std::optional<std::uint64_t> value = ValueOf(traits);
  if (!value) return {};
  Cell cell{.value = *value};
  double count = 1;
  if (ordered()) {
    std::tie(cell.rank, count) = Locate(Amount(cell));
  } else if (const auto crowd = crowds_.find(*value); crowd != crowds_.end()) {
    count = crowd->second;
  }
  cell.share = static_cast<float>(std::max(count - 1, 1.0) / std::max(known_ - 1, 1.0));
  if (type_ == AttributeType::kCategory) cell.sketch = Sketch::Of(traits.Value(name_));
  return cell;
}

Level Column::Compare(const Cell& x, const Cell& y, const Scene& scene, ProfileId a,
                      ProfileId b) const {
  if (!x.known() || !y.known()) return kUnknown;
  if (x.value == y.value) return kEqual;
  if (ordered())
    return steps_.size() < 2 ? kUnknown : LevelOf(std::abs(x.rank - y.rank), kRankBounds);
  if (type_ == AttributeType::kPlace) return LevelOf(Gap(x, y), kKilometreBounds);
  const bool near = x.sketch.MayBeNear(y.sketch) &&
                    AreNear(scene.traits(a).Value(name_), scene.traits(b).Value(name_));
  return near ? kNear : 0;
}

double Column::Gap(const Cell& x, const Cell& y) const {
  if (ordered()) return std::abs(Amount(x) - Amount(y));
  if (type_ != AttributeType::kPlace) return 0;
  return Kilometres(std::bit_cast<Place>(x.value), std::bit_cast<Place>(y.value));
}

std::uint64_t Column::Square(const Cell& cell, double side_km, double shift) {
  const auto [latitude, longitude] = std::bit_cast<Place>(cell.value);
  const auto line = [&](double degrees) {
    return static_cast<std::uint64_t>((degrees + 180) * kKilometresPerDegree / side_km + shift);
  };
  return line(latitude) << 32 | line(longitude);
}

double Column::UsualShare(Level level) const {
  if (ordered()) {
    const double upper = level == 0 ? 0.5 : kRankBounds[level - 1];
    return 2 * (upper - (level < kRankBounds.size() ? kRankBounds[level] : 0));
  }
  if (type_ == AttributeType::kCategory && level > kNear) return 0;
  const double steep =
      type_ == AttributeType::kPlace ? std::pow(0.25, level) : (level == 0 ? 1 : 0);
  return std::max(steep, std::min(0.01, 2 / known_));
}

std::vector<Column> FindColumns(const Population& population, std::span<const ProfileId> people,
                                const AttributeTypes& types) {
  absl::flat_hash_map<std::string_view, std::int64_t> filled;
  for (const auto& traits : population.traits) {
    if (!traits) continue;
    for (const Attribute& attribute : traits->attributes) ++filled[attribute.name];
    if (traits->created_at) ++filled[kCreatedAt];
  }
  const auto given = [&](std::string_view name) {
    const auto found = types.find(std::string(name));
    return found == types.end() ? std::nullopt : std::optional(found->second);
  };
  std::vector<std::tuple<bool, std::int64_t, std::string_view>> names;
  for (const auto& [name, count] : filled) {
    if (given(name) != AttributeType::kIgnored) names.emplace_back(!given(name), -count, name);
  }
  std::ranges::sort(names);
  names.resize(std::min(names.size(), kMaxColumns));

  std::vector<std::optional<Column>> made(names.size());
  ParallelFor(names.size(), 1, [&](std::size_t i) {
    const auto name = std::get<std::string_view>(names[i]);
    made[i].emplace(std::string(name), given(name), population, people);
  });
  std::vector<Column> columns;
  for (std::optional<Column>& column : made) {
    if (column && column->known() > 0) columns.push_back(*std::move(column));
  }
  std::ranges::stable_sort(columns, {}, &Column::chance);
  return columns;
}

}  // namespace kith
