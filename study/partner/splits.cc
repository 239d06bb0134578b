#include "study/partner/splits.h"

#include <algorithm>
#include <functional>
#include <map>

#include <absl/strings/str_replace.h>

#include "base/text.h"

namespace kith {
namespace {

// An attribute's rarer values share one column.
constexpr std::size_t kMostValues = 12;

// Ordered by the first number, and named by the text.
using Band = std::pair<std::int64_t, std::string>;
using BandOfEgo = std::function<std::optional<Band>(const LabelledEgo&)>;

Band BandOf(std::int64_t value, std::initializer_list<std::int64_t> bounds, std::string_view unit) {
  std::int64_t low = 0;
  for (const std::int64_t bound : bounds) {
    if (value < bound) return {low, fmt::format("{} to {} {}", low, bound - 1, unit)};
    low = bound;
  }
  return {low, fmt::format("{} {} or more", low, unit)};
}

std::optional<Band> MonthsBetween(std::optional<Time> then, Time now) {
  using std::chrono::days;
  if (!then) return std::nullopt;
  const auto elapsed = std::chrono::floor<days>(now) - std::chrono::floor<days>(*then);
  return BandOf(elapsed / std::chrono::months(1), {3, 12, 36}, "months");
}

// A user's text stays in its cell, and is no markup.
std::string MarkdownCell(std::string_view text) {
  return "`" + absl::StrReplaceAll(AsJson(text), {{"|", "\\u007c"}, {"`", "\\u0060"}}) + "`";
}

std::string Table(std::string_view title, std::span<const TriedRanking> rankings,
                  const BandOfEgo& band_of) {
  std::string text;
  for (const auto& [name, outcomes] : rankings) {
    std::map<Band, Outcomes> bands;
    for (const Outcome& outcome : outcomes) {
      if (const auto band = outcome.ego->single() ? std::nullopt : band_of(*outcome.ego)) {
        bands[*band].push_back(outcome);
      }
    }
    if (bands.empty()) return "";
    const auto add_row = [&](std::string_view first, const auto& cell_of) {
      text += fmt::format("| {} |", first);
      for (const auto& [band, some] : bands) text += fmt::format(" {} |", cell_of(band, some));
      text += '\n';
    };
    if (text.empty()) {
      text = "\n";
      add_row(title, [](const Band& band, const Outcomes&) { return band.second; });
      add_row("---", [](const Band&, const Outcomes&) { return "---"; });
      add_row("Egos", [](const Band&, const Outcomes& some) { return some.size(); });
    }
    add_row(name, [](const Band&, const Outcomes& some) {
      return fmt::format("{:.3f}", PrecisionAtOne(some).mean);
    });
  }
  return text;
}

BandOfEgo ByAttribute(const State& state, const Outcomes& outcomes, const std::string& name) {
  const auto value_of = [&state, name = Keyword(name)](const LabelledEgo& ego) {
    const std::vector<Attribute>& attributes = state.facts().profile(ego.id).attributes;
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    return found == attributes.end() ? "" : Folded(found->value);
  };
  std::map<std::string, std::int64_t> counts;
  for (const Outcome& outcome : outcomes)
    counts[value_of(*outcome.ego)] += outcome.ego->single() ? 0 : 1;
  counts.erase("");
  std::vector<std::string> commonest;
  for (const auto& entry : counts) commonest.push_back(entry.first);
  std::ranges::stable_sort(commonest, std::greater(),
                           [&](const std::string& value) { return counts[value]; });
  commonest.resize(std::min(commonest.size(), kMostValues));
  return [=](const LabelledEgo& ego) -> std::optional<Band> {
    const std::string value = value_of(ego);
    if (value.empty()) return std::nullopt;
    return std::ranges::count(commonest, value) > 0 ? Band(0, MarkdownCell(value))
                                                    : Band(1, "all others");
  };
}

}  // namespace

absl::StatusOr<std::string> DescribeSplits(const State& state,
                                           std::span<const TriedRanking> rankings,
                                           std::span<const std::string> attributes) {
  const Time now = state.facts().now();
  std::string text = Table("Size of circle", rankings, [&](const LabelledEgo& ego) {
    return BandOf(state.graph().lists().degree(ego.id), {10, 20, 50, 200}, "friends");
  });
  text += Table("Status", rankings, [](const LabelledEgo& ego) -> std::optional<Band> {
    if (ego.from_table) return std::nullopt;
    return Band(ego.spell->status, v1::RelationshipStatus_Name(ego.spell->status));
  });
  text += Table("Time since joining", rankings, [&](const LabelledEgo& ego) {
    return MonthsBetween(state.facts().profile(ego.id).created_at, now);
  });
  text += Table("The relationship's age", rankings,
                [&](const LabelledEgo& ego) { return MonthsBetween(ego.spell->from, now); });
  for (const std::string& name : attributes) {
    const std::string table =
        Table(MarkdownCell(name), rankings, ByAttribute(state, rankings.front().outcomes, name));
    if (table.empty()) return Failure("--split-by: nobody with a known partner has `{}`", name);
    text += table;
  }
  return text;
}

}  // namespace kith
