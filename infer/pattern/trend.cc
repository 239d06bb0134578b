#include "infer/pattern/trend.h"

#include <fmt/format.h>

namespace kith {
namespace {

struct Trend {
  std::string_view name, words;
};

double Clustering(CircleShape shape) {
  const std::int64_t pairs = shape.friends * (shape.friends - 1) / 2;
  return pairs == 0 ? 0 : static_cast<double>(shape.ties) / static_cast<double>(pairs);
}

Trend TrendOf(const CircleNumbers& before, const CircleNumbers& after) {
  const CircleShape was = before.shape;
  const CircleShape is = after.shape;
  // A circle that gains a group of newcomers has grown, and not split.
  if (before.groups > 0U && after.groups > before.groups && is.ties < was.ties) {
    return {"split", "split"};
  }
  if (is.ties > was.ties && Clustering(is) > Clustering(was)) return {"closed_up", "closed up"};
  if (is.ties < was.ties && Clustering(is) < Clustering(was)) return {"thinned_out", "thinned out"};
  if (is.friends > was.friends) return {"grew", "grew"};
  if (is.friends < was.friends) return {"shrank", "shrank"};
  if (is.isolated != was.isolated ||
      (before.groups && after.groups && after.groups != before.groups)) {
    return {"rearranged", "was rearranged"};
  }
  return {"unchanged", "kept its shape"};
}

}  // namespace

CircleNumbers CircleNumbers::Of(const v1::PatternVerdict& verdict) {
  CircleNumbers numbers{
      {verdict.friends(), verdict.ties_among_friends(), verdict.isolated_friends()}};
  if (verdict.has_groups()) numbers.groups = verdict.groups();
  if (verdict.has_weight()) numbers.weight = verdict.weight();
  return numbers;
}

void CircleNumbers::CopyTo(v1::PatternVerdict& verdict) const {
  verdict.set_friends(static_cast<std::uint32_t>(shape.friends));
  verdict.set_ties_among_friends(static_cast<std::uint32_t>(shape.ties));
  verdict.set_isolated_friends(static_cast<std::uint32_t>(shape.isolated));
  if (groups) verdict.set_groups(*groups);
  if (weight) verdict.set_weight(*weight);
}

void DescribeTrend(const CircleNumbers& before, const CircleNumbers& after, v1::Change& change) {
  const Trend trend = TrendOf(before, after);
  v1::Change::Circle& circle = *change.mutable_circle();
  circle.set_trend(std::string(trend.name));
  std::string reason = fmt::format("the circle {}", trend.words);

  using Number = std::optional<std::uint64_t>;
  const auto compare = [&](const char* field, std::string_view words, Number was, Number is) {
    if (!was || !is || was == is) return;
    reason +=
        fmt::format("{} {} from {} to {}", circle.moved().empty() ? ":" : ";", words, *was, *is);
    v1::Change::Move& move = *circle.add_moved();
    move.set_number(field);
    move.set_before(*was);
    move.set_after(*is);
  };
  compare("friends", "friends", before.shape.friends, after.shape.friends);
  compare("ties_among_friends", "ties among them", before.shape.ties, after.shape.ties);
  compare("isolated_friends", "friends tied to no other", before.shape.isolated,
          after.shape.isolated);
  compare("groups", "separate groups", before.groups, after.groups);
  compare("weight", "total weight", before.weight, after.weight);
  change.set_reason(std::move(reason));
}

}  // namespace kith
