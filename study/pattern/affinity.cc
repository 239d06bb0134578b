// Affinity propagation (Frey and Dueck, 2007). Points pass two kinds of message: how well suited k
// is to be i's exemplar, and how available k is for that, given who else wants it.
#include <limits>
#include <utility>

#include "study/pattern/clustering.h"

namespace kith {
namespace {

constexpr double kDamping = 0.9;
constexpr int kSteadyRounds = 50;
constexpr int kMaxMessageRounds = 1'000;

void Damp(double& message, double news) { message = kDamping * message + (1 - kDamping) * news; }

// Minus the squared distances, with their median on the diagonal.
Points Similarities(const Points& points) {
  Points similar(points.size(), points.size());
  std::vector<double> all;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      all.push_back(similar[i][k] = similar[k][i] = -SquaredDistance(points[i], points[k]));
    }
  }
  std::ranges::sort(all);
  const double median = (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
  for (std::size_t k = 0; k < points.size(); ++k) similar[k][k] = median;
  return similar;
}

class Messages {
 public:
  explicit Messages(const Points& points)
      : size_(points.size()),
        similar_(Similarities(points)),
        suited_(size_, size_),
        available_(size_, size_) {}

  // Returns the exemplars after it.
  std::vector<std::size_t> Round() {
    std::vector<double> support(size_);  // for each k: its own suitability, and others' above 0
    for (std::size_t i = 0; i < size_; ++i) {
      UpdateSuited(i);
      for (std::size_t k = 0; k < size_; ++k) support[k] += Support(i, k);
    }
    std::vector<std::size_t> exemplars;
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t k = 0; k < size_; ++k) {
        const double from_others = support[k] - Support(i, k);
        Damp(available_[i][k], i == k ? from_others : std::min(0.0, from_others));
      }
      if (available_[i][i] + suited_[i][i] > 0) exemplars.push_back(i);
    }
    return exemplars;
  }

 private:
  double Support(std::size_t i, std::size_t k) const {
    return i == k ? suited_[i][k] : std::max(0.0, suited_[i][k]);
  }

  void UpdateSuited(std::size_t i) {
    double best = -std::numeric_limits<double>::infinity();
    double second = best;
    std::size_t favourite = 0;
    for (std::size_t k = 0; k < size_; ++k) {
      const double offer = available_[i][k] + similar_[i][k];
      if (offer <= second) continue;
      second = std::min(offer, best);
      favourite = offer > best ? k : favourite;
      best = std::max(offer, best);
    }
    for (std::size_t k = 0; k < size_; ++k) {
      Damp(suited_[i][k], similar_[i][k] - (k == favourite ? second : best));
    }
  }

  std::size_t size_;
  Points similar_, suited_, available_;  // square matrices
};

}  // namespace

Points AffinityExemplars(const Points& points) {
  const Points distinct = points.Distinct();  // twins would each wait for the other
  if (distinct.size() == 1) return distinct;

  Messages messages(distinct);
  std::vector<std::size_t> chosen;
  for (int round = 0, steady = 0; round < kMaxMessageRounds && steady < kSteadyRounds; ++round) {
    const std::vector<std::size_t> before = std::exchange(chosen, messages.Round());
    steady = chosen.empty() ? 0 : 1 + (chosen == before ? steady : 0);
  }
  if (chosen.empty()) return MeansOf(points, Clusters(points.size()));
  Points exemplars(0, points.dimensions());
  for (const std::size_t i : chosen) exemplars.Add(distinct[i]);
  return exemplars;
}

}  // namespace kith
