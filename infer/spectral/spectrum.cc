// A graph's spectrum is the union of its components' spectra. Solving each alone finds every copy
// of a value that they share, and lets most small ones be skipped.
#include "infer/spectral/spectrum.h"

#include <algorithm>
#include <cmath>

#include "infer/spectral/component.h"

namespace kith {
namespace {

struct Members {
  std::vector<ProfileId> ids;
  double bound = 0;  // on the magnitude of its eigenvalues
};

// The components with more than one node, the highest bound first.
std::vector<Members> FindComponents(const FriendLists& lists) {
  std::vector<Members> components;
  std::vector<bool> seen(lists.size());
  for (ProfileId root = 0; root < lists.size(); ++root) {
    if (seen[root] || lists.degree(root) == 0) continue;
    Members& component = components.emplace_back();
    component.ids = {root};
    seen[root] = true;
    for (std::size_t next = 0; next < component.ids.size(); ++next) {
      double two_step_walks = 0;
      for (const Friend& other : lists[component.ids[next]]) {
        two_step_walks += lists.degree(other.id);
        if (!seen[other.id]) component.ids.push_back(other.id);
        seen[other.id] = true;
      }
      component.bound = std::max(component.bound, std::sqrt(two_step_walks));
    }
  }
  std::ranges::stable_sort(components, std::greater(), &Members::bound);
  return components;
}

Component Extract(const FriendLists& lists, std::span<const ProfileId> ids,
                  std::vector<std::uint32_t>& places) {
  for (std::uint32_t place = 0; place < ids.size(); ++place) places[ids[place]] = place;
  Component component;
  for (const ProfileId id : ids) {
    for (const Friend& other : lists[id]) component.neighbours.push_back(places[other.id]);
    component.starts.push_back(component.neighbours.size());
  }
  return component;
}

void MakeLargestPositive(std::vector<double>& entries) {
  if (*std::ranges::max_element(entries, {}, [](double x) { return std::abs(x); }) > 0) return;
  for (double& entry : entries) entry = -entry;
}

}  // namespace

absl::StatusOr<std::vector<Eigenpair>> LeadingEigenpairs(const FriendLists& lists,
                                                         std::size_t count, std::size_t max_bytes) {
  std::vector<Eigenpair> leading;
  if (count == 0) return leading;
  const auto makes_the_cut = [&](double value) {
    return leading.size() < count || Precedes(value, leading.back().value);
  };
  std::vector<std::uint32_t> places(lists.size());
  for (const auto& [ids, bound] : FindComponents(lists)) {
    if (!makes_the_cut(bound)) break;
    if (const std::size_t bytes = BytesToSolve(ids.size(), std::min(count, ids.size()));
        bytes > max_bytes) {
      return Failure("{} eigenvectors would take {} MiB, more than is free", count, bytes >> 20);
    }
    KITH_ASSIGN_OR_RETURN(auto pairs, SolveComponent(Extract(lists, ids, places), count));
    for (auto& [value, vector] : pairs) {
      if (!makes_the_cut(value)) continue;
      MakeLargestPositive(vector);
      leading.insert(std::ranges::upper_bound(leading, value, Precedes, &Eigenpair::value),
                     {value, ids, std::move(vector)});
      if (leading.size() > count) leading.pop_back();
    }
  }
  return leading;
}

}  // namespace kith
