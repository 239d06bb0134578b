// Checks and applies the two kinds of model that a file can hold.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "kith/v1/model.pb.h"

namespace kith {

inline double Logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
inline double LogOdds(double chance) { return std::log(chance / (1 - chance)); }

template <class Names>
v1::Linear Named(const Names& names, const std::vector<double>& weights) {
  v1::Linear linear;
  for (const auto& name : names) linear.add_inputs(std::string(name));
  for (const double weight : weights) linear.add_weights(std::round(weight * 1e6) / 1e6);
  return linear;
}

// Whether it is safe to apply to a row of its inputs.
bool IsSound(const v1::Linear& linear);
bool IsSound(const v1::Forest& forest);

template <class Model, class Names>
bool Fits(const Model& model, const Names& names) {
  return std::ranges::equal(model.inputs(), names) && IsSound(model);
}

// The row holds the inputs from the `first` on.
template <class Row>
double Dot(const v1::Linear& linear, const Row& row, std::size_t first = 0) {
  const double* const weights = linear.weights().data() + first;
  double sum = 0;
  for (std::size_t i = 0; i < row.size(); ++i) sum += weights[i] * row[i];
  return sum;
}

double SumOfTrees(const v1::Forest& forest, std::span<const float> row);

}  // namespace kith
