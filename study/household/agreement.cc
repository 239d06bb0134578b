#include "study/household/agreement.h"

namespace kith {

void Agreement::Add(const HouseholdLabels& truth, const HouseholdLabels& guess,
                    std::span<const ProfileId> tested) {
  absl::flat_hash_map<std::uint64_t, double> truly;
  absl::flat_hash_map<std::uint64_t, double> supposedly;
  absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, double> both;
  for (ProfileId id = 0; id < truth.size(); ++id) {
    if (truth[id] == 0) continue;
    ++truly[truth[id]];
    ++supposedly[guess[id]];
    ++both[{truth[id], guess[id]}];
  }
  for (const ProfileId id : tested) {
    const double shared = guess[id] == 0 ? 1 : both[{truth[id], guess[id]}];
    const double guessed = guess[id] == 0 ? 1 : supposedly[guess[id]];
    right_ += shared - 1;
    guessed_ += guessed - 1;
    true_ += truly[truth[id]] - 1;
    ++profiles_;
    precisions_ += shared / guessed;
    recalls_ += shared / truly[truth[id]];
  }
}

double Auc(std::span<const double> positives, std::vector<double> negatives) {
  if (positives.empty() || negatives.empty()) return 0.5;
  std::ranges::sort(negatives);
  double wins = 0;
  for (const double score : positives) {
    const auto tied = std::ranges::equal_range(negatives, score);
    wins += static_cast<double>(tied.begin() - negatives.begin()) +
            static_cast<double>(tied.size()) / 2;
  }
  return wins / static_cast<double>(positives.size() * negatives.size());
}

}  // namespace kith
