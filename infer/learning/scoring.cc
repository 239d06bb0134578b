#include "infer/learning/scoring.h"

namespace kith {
namespace {

template <class Numbers>
bool AllModest(const Numbers& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::abs(number) < 1e9; });
}

}  // namespace

bool IsSound(const v1::Linear& linear) {
  return linear.weights_size() == linear.inputs_size() && AllModest(linear.weights());
}

bool IsSound(const v1::Forest& forest) {
  const auto nodes = static_cast<std::uint32_t>(forest.below_size());
  const auto inputs = static_cast<std::uint32_t>(forest.inputs_size());
  if (forest.input_size() != forest.below_size() || forest.value_size() != forest.below_size() ||
      !AllModest(forest.value())) {
    return false;
  }
  for (std::uint32_t node = 0; const std::uint32_t below : forest.below()) {
    if (below != 0 && (below <= node || below >= nodes - 1)) return false;  // so each walk ends
    ++node;
  }
  return std::ranges::all_of(forest.roots(), [&](std::uint32_t root) { return root < nodes; }) &&
         std::ranges::all_of(forest.input(), [&](std::uint32_t input) { return input < inputs; });
}

double SumOfTrees(const v1::Forest& forest, std::span<const float> row) {
  const std::uint32_t* const below = forest.below().data();
  const std::uint32_t* const input = forest.input().data();
  const float* const value = forest.value().data();
  double sum = 0;
  for (std::uint32_t node : forest.roots()) {
    while (below[node] != 0) node = below[node] + (row[input[node]] < value[node] ? 0 : 1);
    sum += value[node];
  }
  return sum;
}

}  // namespace kith
