#include "study/report/homophily.h"

#include <numeric>

#include <absl/container/btree_map.h>

#include "base/parallel.h"
#include "infer/household/place.h"
#include "study/dice.h"

namespace kith {
namespace {

constexpr std::size_t kPlacePairs = 2'000;
constexpr const char* kNoPair = "no pair has it on both sides";
constexpr const char* kConstant = "it never varies";

// Calls visit(cells) for each group that has two known or more.
template <class Visit>
void ForEachKnown(std::span<const Cell> cells, const Groups& groups, Visit visit) {
  std::vector<Cell> known;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    known.clear();
    for (const ProfileId id : groups[group]) {
      if (cells[id].known()) known.push_back(cells[id]);
    }
    if (known.size() >= 2) visit(std::span(known));
  }
}

// From the sums over a group's values, so that a large one does not cost its square.
class Pearson {
 public:
  template <class Values>
  void Add(const Values& values) {
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
      if (!origin_) origin_ = value;  // so that a large mean does not drown the variance
      sum += value - *origin_;
      squares += (value - *origin_) * (value - *origin_);
    }
    const auto others = static_cast<double>(values.size() - 1);
    pairs_ += others * (others + 1);
    sum_ += others * sum;
    squares_ += others * squares;
    products_ += sum * sum - squares;
  }

  Figure Result() const {
    if (pairs_ == 0) return Figure::Undefined(kNoPair);
    return Figure::Ratio(products_ - sum_ * sum_ / pairs_, squares_ - sum_ * sum_ / pairs_,
                         kConstant);
  }

 private:
  std::optional<double> origin_;
  double pairs_ = 0, sum_ = 0, squares_ = 0, products_ = 0;
};

Figure OfCategories(std::span<const Cell> cells, const Groups& groups) {
  absl::btree_map<std::uint64_t, double> ends;
  double pairs = 0;
  double equal = 0;
  ForEachKnown(cells, groups, [&](std::span<Cell> known) {
    std::ranges::sort(known, {}, &Cell::value);
    const auto others = static_cast<double>(known.size() - 1);
    for (std::size_t i = 0, run = 0; i < known.size(); ++i) {
      run = i > 0 && known[i].value == known[i - 1].value ? run + 1 : 0;
      equal += 2 * static_cast<double>(run);
      ends[known[i].value] += others;
      pairs += others;
    }
  });
  if (pairs == 0) return Figure::Undefined(kNoPair);
  double chance = 0;
  for (const auto& entry : ends) chance += std::pow(entry.second / pairs, 2);
  return Figure::Ratio(equal / pairs - chance, 1 - chance, kConstant);
}

// The distances between the places, less the means of each row and column.
std::vector<double> CentredDistances(std::span<const Place> places) {
  const std::size_t n = places.size();
  std::vector<double> distances(n * n);
  std::vector<double> means(n);
  ParallelFor(n, 16, [&](std::size_t i) {
    for (std::size_t j = 0; j < n; ++j)
      means[i] += distances[i * n + j] = Kilometres(places[i], places[j]);
    means[i] /= static_cast<double>(n);
  });
  const double mean = std::accumulate(means.begin(), means.end(), 0.0) / static_cast<double>(n);
  for (std::size_t i = 0; i < distances.size(); ++i)
    distances[i] += mean - means[i / n] - means[i % n];
  return distances;
}

Figure OfPlaces(std::span<const Cell> cells, const Groups& groups) {
  std::uint64_t pairs = 0;
  ForEachKnown(cells, groups,
               [&](std::span<Cell> known) { pairs += known.size() * (known.size() - 1); });
  if (pairs == 0) return Figure::Undefined(kNoPair);

  // One pair from each of as many equal runs as are wanted.
  const std::uint64_t wanted = std::min<std::uint64_t>(pairs, kPlacePairs);
  const std::uint64_t run = pairs / wanted;
  std::array<std::vector<Place>, 2> ends;
  Dice dice(1);
  std::uint64_t next = dice.Below(run);
  std::uint64_t passed = 0;
  ForEachKnown(cells, groups, [&](std::span<Cell> known) {
    const std::uint64_t others = known.size() - 1;
    while (ends[0].size() < wanted && next < passed + known.size() * others) {
      const std::uint64_t first = (next - passed) / others;
      ends[0].push_back(std::bit_cast<Place>(known[first].value));
      ends[1].push_back(
          std::bit_cast<Place>(known[(first + 1 + (next - passed) % others) % known.size()].value));
      next = ends[0].size() * pairs / wanted + dice.Below(run);
    }
    passed += known.size() * others;
  });
  const std::vector<double> a = CentredDistances(ends[0]);
  const std::vector<double> b = CentredDistances(ends[1]);
  const auto dot = [](const auto& x, const auto& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  return Figure::Ratio(std::sqrt(std::max(dot(a, b), 0.0)),
                       std::sqrt(std::sqrt(dot(a, a) * dot(b, b))), kConstant);
}

}  // namespace

Figure Homophily(AttributeType type, std::span<const Cell> cells, const Groups& groups) {
  if (type == AttributeType::kCategory) return OfCategories(cells, groups);
  if (type == AttributeType::kPlace) return OfPlaces(cells, groups);
  Pearson pearson;
  std::vector<double> amounts;
  ForEachKnown(cells, groups, [&](std::span<Cell> known) {
    amounts.resize(known.size());
    std::ranges::transform(known, amounts.begin(), Column::Amount);
    pearson.Add(amounts);
  });
  return pearson.Result();
}

Figure Assortativity(const FriendLists& lists) {
  if (lists.friendships() == 0) return Figure::Undefined("there is no tie");
  Pearson pearson;
  for (ProfileId id = 0; id < lists.size(); ++id) {
    for (const Friend& other : lists[id]) {
      if (other.id < id)
        pearson.Add(std::array<double, 2>{1.0 * lists.degree(id), 1.0 * lists.degree(other.id)});
    }
  }
  return pearson.Result().value ? pearson.Result() : Figure::Undefined("all degrees are equal");
}

}  // namespace kith
