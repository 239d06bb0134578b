// How well one grouping of profiles agrees with another.
#pragma once

#include <span>

#include "infer/household/training.h"

namespace kith {

// Over all pairs of labelled profiles, and by profile (B-cubed), which large households sway less.
class Agreement {
 public:
  // Counts the `tested` profiles, each against everyone who has a label. A guess of 0 is "alone".
  void Add(const HouseholdLabels& truth, const HouseholdLabels& guess,
           std::span<const ProfileId> tested);

  double Precision() const { return Ratio(right_, guessed_); }
  double Recall() const { return Ratio(right_, true_); }
  double F1() const { return Ratio(2 * right_, guessed_ + true_); }
  double BCubedF1() const {
    return Ratio(2 * precisions_ * recalls_, (precisions_ + recalls_) * profiles_);
  }

 private:
  static double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

  double right_ = 0, guessed_ = 0, true_ = 0;  // pairs, in each direction
  double profiles_ = 0, precisions_ = 0, recalls_ = 0;
};

// The chance that a positive scores above a negative, a tie counting half. 0.5 if either is empty.
double Auc(std::span<const double> positives, std::vector<double> negatives);

}  // namespace kith
