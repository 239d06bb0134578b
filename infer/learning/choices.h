// Examples of picking one option among several, and the two kinds of model that learn from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/status.h"
#include "kith/v1/model.pb.h"

namespace kith {

struct Choices {
  static constexpr std::size_t kNone = -1;

  // `options` is a row of `width` numbers for each.
  void Add(std::span<const float> options, std::size_t chosen) {
    picks.push_back(starts.back() + chosen);
    starts.push_back(starts.back() + options.size() / width);
    rows.insert(rows.end(), options.begin(), options.end());
  }
  // Needs `or_none`.
  void AddYesOrNo(std::span<const float> row, bool yes) {
    Add(row, 0);
    if (!yes) picks.back() = kNone;
  }
  std::size_t size() const { return picks.size(); }
  std::size_t noes() const { return std::ranges::count(picks, kNone); }
  std::span<const float> Row(std::size_t index) const {
    return std::span(rows).subspan(index * width, width);
  }

  std::size_t width;
  bool or_none = false;  // each choice is between one row and nothing, which scores 0
  std::vector<float> rows{};
  std::vector<std::size_t> starts = {0};  // of each choice's rows
  std::vector<std::size_t> picks{};       // the row that was chosen
};

// Turns the score of each row into its softmax share within its choice. Returns the log loss of the
// picks, summed.
double ToShares(const Choices& choices, std::span<double> scores);

enum class Label : std::uint8_t { kUnknown, kNo, kYes };

// Examples of which only some are labelled. Whether one is may depend on its label, and on nothing
// else.
struct PartlyLabelled {
  void Add(std::span<const float> row, Label label) {
    rows.insert(rows.end(), row.begin(), row.end());
    labels.push_back(label);
  }

  std::size_t width;
  double unknown_share;  // of yeses among those with no label; above 0 and below 1
  std::vector<float> rows{};
  std::vector<Label> labels{};
};

// These minimise the log loss plus half the squared weights of the standardised inputs, and return
// weights for the inputs as they are. Without that penalty, separable data would diverge.
// A `pull` makes that penalty so many times as strong.

// Its penalty is on the distance from `start`.
std::vector<double> FitSoftmax(const Choices& choices, std::span<const double> start, double pull);
// The first input of each row must be 1. Its weight, the intercept, has no penalty.
std::vector<double> FitLogistic(const Choices& yes_or_no);
// The same, for a population in which `share` are yeses. It needs no labelled noes.
std::vector<double> FitLogistic(const PartlyLabelled& examples, double share, double pull);

// Boosted trees on the same loss, grown by XGBoost. With `held_out`, `trees` is the most, and it
// keeps as many as do best there.
absl::StatusOr<v1::Forest> FitForest(const Choices& choices, int trees, const Choices* held_out);

}  // namespace kith
