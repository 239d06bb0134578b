// Fits a calibration to trials on people whom their ranker had not seen.
//
// Those who declare nothing may well be single, and single people may declare less readily than
// couples. So the share of people with a partner is measured, and not just read off the
// declarations.
#pragma once

#include <span>

#include "infer/partner/examples.h"

namespace kith {

class Calibrator {
 public:
  // `assumed_share` of people have a partner, unless single people show otherwise. With
  // `for_undeclared`, probabilities are of those who have declared nothing, and not of everyone.
  Calibrator(const Examples& examples, std::span<const Trial> trials, double assumed_share,
             bool for_undeclared);

  // Without the trials of that fold; kFolds leaves none out.
  v1::Calibration Fit(std::size_t left_out) const;

  // The log loss of these calibrations, one for each fold, on those who have declared.
  double Loss(std::span<const v1::PartnerPredictor> folds, std::span<const Trial> trials) const;

  // Whether enough are single to tell how many have a partner.
  bool measures_share() const { return measures_share_; }

 private:
  double MeasureShare(double assumed) const;
  double CoupledInAll() const;

  const Examples& examples_;
  std::span<const Trial> trials_;
  bool for_undeclared_, measures_share_;
  double undeclared_share_;  // that has a partner
};

}  // namespace kith
