// Dünker and Kunegis's (2015) test of whether households follow from the graph's spectrum: how
// nearly the eigenvectors U of the graph also diagonalise F, the matrix of housemates.
#pragma once

#include "infer/spectral/spectrum.h"
#include "study/report/figure.h"
#include "study/report/groups.h"

namespace kith {

struct Diagonality {
  // There must be a pair.
  Diagonality(std::span<const Eigenpair> pairs, ProfileId profiles, const Groups& households);

  std::vector<double> matrix;  // U' F U, row by row
  // The share of its squares that is on the diagonal, or between two equal eigenvalues.
  Figure delta = 0;
};

}  // namespace kith
