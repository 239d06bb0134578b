#include "infer/spectral/even.h"

#include <cmath>
#include <numeric>

namespace kith {

std::span<const Eigenpair> WholeGroups(std::span<const Eigenpair> spectrum, std::size_t count) {
  if (spectrum.size() <= count) return spectrum;
  const double first_cut = std::abs(spectrum[count].value) + 1e-8 * std::abs(spectrum[0].value);
  while (count > 0 && std::abs(spectrum[count - 1].value) <= first_cut) --count;
  return spectrum.first(count);
}

EvenSimilarity::EvenSimilarity(std::span<const Eigenpair> pairs, ProfileId profiles,
                               absl::FunctionRef<double(double)> f)
    : width_(pairs.size()), rows_(profiles * width_) {
  for (std::size_t column = 0; const auto& [value, members, entries] : pairs) {
    const double scale = std::sqrt(f(value));
    for (std::size_t i = 0; i < members.size(); ++i) {
      rows_[members[i] * width_ + column] = static_cast<float>(scale * entries[i]);
    }
    ++column;
  }
}

double EvenSimilarity::operator()(ProfileId u, ProfileId v) const {
  if (std::max(u, v) * width_ >= rows_.size()) return 0;
  const float* const row = &rows_[u * width_];
  return std::inner_product(row, row + width_, &rows_[v * width_], 0.0);
}

std::optional<double> EvenSimilarity::Cosine(ProfileId u, ProfileId v) const {
  constexpr double kNothing = 1e-12;
  const double uu = (*this)(u, u);
  const double vv = (*this)(v, v);
  if (uu < kNothing || vv < kNothing) return std::nullopt;
  return (*this)(u, v) / std::sqrt(uu * vv);
}

}  // namespace kith
