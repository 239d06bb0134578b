#include "study/household/setting.h"

#include <fmt/format.h>

#include "base/log.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "base/text.h"
#include "infer/household/grouping.h"

namespace kith {

HouseholdOptions HouseholdOptions::For(const HouseholdModel* model) const {
  HouseholdOptions options{types, model ? model->message().eigenvectors() : 0};
  if (model) options.types.merge(model->types());
  return options;
}

HouseholdSetting::HouseholdSetting(const State& state, const Labels& labels,
                                   const HouseholdOptions& options)
    : state_(state),
      population_(Population::Of(state.facts())),
      scorer_(scene(), options.types, true),
      labels_(population_.size()) {
  for (const ProfileId id : population_.Shuffled()) {
    const std::string_view household = labels.HouseholdOf(state.names()[id]);
    if (household.empty()) continue;
    labels_[id] = HashOfHousehold(household);
    labelled_.push_back(id);
  }
  if (options.eigenvectors == 0) return;
  ShowProgress("solving for eigenvectors");
  const auto spectrum =
      LeadingEigenpairs(scene().lists, options.eigenvectors + 1, MemoryLimit() / 2);
  if (!spectrum.ok()) {
    Warn("going without the spectral feature: {}", MessageOf(spectrum.status()));
    return;
  }
  eigenvectors_ = options.eigenvectors;
  scorer_.Use(EvenSimilarity(WholeGroups(*spectrum, eigenvectors_), population_.size()));
}

HouseholdLabels HouseholdSetting::Predict(std::shared_ptr<const HouseholdModel> model) {
  scorer_.Use(std::move(model));
  const std::vector<ProfileId> ids = state_.names().Sorted();
  std::vector<std::uint32_t> places(population_.size());
  for (std::uint32_t place = 0; place < ids.size(); ++place) places[ids[place]] = place;

  std::vector<std::vector<Link>> links(ids.size());
  ParallelFor(ids.size(), 32, [&](std::size_t place) {
    std::vector<ProfileId> later = scorer_.roster().Candidates(scene(), ids[place]);
    std::erase_if(later, [&](ProfileId other) { return places[other] < place; });
    links[place] = scorer_.Links(scene(), ids[place], later);
  });
  std::vector<ScoredPair> pairs;
  for (std::uint32_t place = 0; place < ids.size(); ++place) {
    for (const auto [other, probability] : links[place])
      pairs.push_back({place, places[other], probability});
  }
  const auto leaders = GroupByAverageLink(std::vector<std::uint64_t>(ids.size()), pairs);
  HouseholdLabels households(population_.size());
  for (const ProfileId id : ids) households[id] = 1 + leaders[places[id]];
  return households;
}

absl::StatusOr<std::vector<HouseholdCandidate>> HouseholdSetting::Train(
    const HouseholdLabels& labels) const {
  return TrainHouseholdModels(scene(), scorer_, labels, eigenvectors_);
}

std::string HouseholdSetting::DescribeColumns() const {
  std::vector<std::string> columns;
  for (const Column& column : scorer_.roster().columns()) {
    columns.push_back(fmt::format("{} ({})", column.name(), NameOf(column.type())));
  }
  return columns.empty() ? "no attribute" : fmt::format("{}", fmt::join(columns, ", "));
}

}  // namespace kith
