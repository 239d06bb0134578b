#include "study/channel/evaluation.h"

#include "base/log.h"
#include "study/household/agreement.h"
#include "study/partner/outcomes.h"

namespace kith {
namespace {

// A tie that is not seen takes its interactions with it, and leaves its profiles.
void ApplySeen(const EventLog& events, const Channel& channel, State& state) {
  for (Event event : events) {
    if (event.is_about_pair() && !channel.Sees(event.id, event.other))
      event.kind = Event::Kind::kFriendshipRemoved;
    state.Apply(event);
  }
  state.Step([](const StepChanges&) {});
}

std::string PartnerCell(State& state, const Labels& labels, const Models& models) {
  if (!labels.has_couples()) return "no labels";
  const std::vector<LabelledEgo> egos = labels.Egos(state);
  return fmt::format("{:.3f}",
                     PrecisionAtOne(TryModel(state, egos, models.PartnersOrDefault())).mean);
}

std::string HouseholdCell(const State& state, const Labels& labels, const Models& models,
                          const HouseholdOptions& options) {
  if (!labels.has_households()) return "no labels";
  HouseholdSetting setting(state, labels, options.For(models.households.get()));
  Agreement agreement;
  agreement.Add(setting.labels(), setting.Predict(models.households), setting.labelled());
  return fmt::format("{:.3f}", agreement.F1());
}

}  // namespace

std::string EvaluateThroughChannel(const EventLog& events, const Labels& labels, Channel channel,
                                   const Models& models, const HouseholdOptions& options) {
  std::string text = fmt::format(
      "# Through one channel\n\nEach tie is seen by chance, by the mean of two simulated "
      "affinities at beta {}. No model is trained "
      "on what is left. A partner who is not seen as a friend counts as missed.\n\n"
      "| The channel | Share of ties seen | Partners, precision@1 | Households, pairwise F1 |\n| "
      "--- | --- | --- | --- |\n",
      channel.beta);
  double all = 0;
  const auto add_row = [&](const std::string& name, const Channel& view) {
    ShowProgress("trying a channel that " + name);
    State state({}, WallClock());
    ApplySeen(events, view, state);
    const auto seen = static_cast<double>(state.graph().lists().friendships());
    all = std::max({all, seen, 1.0});
    text += fmt::format("| {} | {:.2f} | {} | {} |\n", name, seen / all,
                        PartnerCell(state, labels, models),
                        HouseholdCell(state, labels, models, options));
  };
  for (const double share : {1.0, 0.75, 0.5})
    add_row(fmt::format("sees {}% of anyone's ties", 100 * share),
            {.same_affinity = share, .seed = channel.seed});
  for (const double scale : {3.0, 0.3, 0.1}) {
    channel.scale = scale;
    add_row(fmt::format("has affinities of scale {}", scale), channel);
  }
  return text;
}

}  // namespace kith
