#include "study/report/diagonality.h"

#include <Eigen/Core>

namespace kith {

Diagonality::Diagonality(std::span<const Eigenpair> pairs, ProfileId profiles,
                         const Groups& households) {
  using Eigen::Index;
  std::vector<Index> household_of(profiles, -1);
  for (std::size_t household = 0; household < households.size(); ++household) {
    for (const ProfileId id : households[household])
      household_of[id] = static_cast<Index>(household);
  }
  // With R the matrix of memberships, U' F U is (R'U)' (R'U), so F is never built.
  const auto size = static_cast<Index>(pairs.size());
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(static_cast<Index>(households.size()), size);
  for (Index column = 0; const Eigenpair& pair : pairs) {
    for (std::size_t i = 0; i < pair.profiles.size(); ++i) {
      if (const Index row = household_of[pair.profiles[i]]; row >= 0)
        sums(row, column) += pair.entries[i];
    }
    ++column;
  }
  Eigen::MatrixXd lower = Eigen::MatrixXd::Zero(size, size);
  if (sums.rows() > 0) lower.selfadjointView<Eigen::Lower>().rankUpdate(sums.transpose());

  double on = 0;
  double all = 0;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      const double entry = matrix.emplace_back(lower(std::max(i, j), std::min(i, j)));
      const bool equal =
          std::abs(pairs[i].value - pairs[j].value) <= 1e-8 * std::abs(pairs[0].value);
      on += equal ? entry * entry : 0;
      all += entry * entry;
    }
  }
  delta = Figure::Ratio(on, all, "no member of a household has a friend");
}

}  // namespace kith
