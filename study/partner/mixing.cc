#include "study/partner/mixing.h"

#include <algorithm>

#include "base/text.h"
#include "infer/partner/verdict.h"

namespace kith {
namespace {

constexpr double kMixedAmongCouples = 0.9;

std::string SexOf(const Profile& profile) {
  const auto found = std::ranges::find_if(profile.attributes, [](const Attribute& attribute) {
    return attribute.name == "sex" || attribute.name == "gender";
  });
  return found == profile.attributes.end() ? "" : Folded(found->value);
}

struct Tally {
  void Add(const std::string& one, const std::string& other) {
    if (one.empty() || other.empty()) return;
    ++pairs;
    mixed += one != other ? 1 : 0;
  }

  std::string Row(std::string_view name) const {
    if (pairs == 0) return fmt::format("| {} | 0 | undefined | undefined |\n", name);
    const double share = static_cast<double>(mixed) / static_cast<double>(pairs);
    return fmt::format("| {} | {} | {:.3f} | {:.3f} |\n", name, pairs, share,
                       std::min(1.0, share / kMixedAmongCouples));
  }

  std::size_t pairs = 0, mixed = 0;
};

}  // namespace

std::optional<std::string> DescribeMixing(State& state,
                                          const std::shared_ptr<const PartnerModel>& model) {
  const std::vector<ProfileId> everyone = state.names().Sorted();
  std::vector<std::string> sexes(state.names().size());
  for (const ProfileId id : everyone) {
    if (MayHavePartnerVerdict(state.facts(), id)) sexes[id] = SexOf(state.facts().profile(id));
  }
  Tally friendships;
  for (const ProfileId id : everyone) {
    for (const Friend& other : state.graph().lists()[id]) {
      if (id < other.id) friendships.Add(sexes[id], sexes[other.id]);
    }
  }
  if (friendships.pairs == 0) return std::nullopt;

  Rankings rankings(state, model);
  rankings.Refresh(everyone, [](ProfileId, ProfileId) {});
  Tally candidates;
  Tally closest;
  Tally partners;
  for (const ProfileId id : everyone) {
    const std::optional<PartnerVerdict> verdict =
        JudgePartner(state, rankings, id, std::nullopt, 0);
    if (!verdict || verdict->candidate == kNobody) continue;
    candidates.Add(sexes[id], sexes[verdict->candidate]);
    if (verdict->named() == kNobody) continue;
    (verdict->closest() == kNobody ? partners : closest).Add(sexes[id], sexes[verdict->candidate]);
  }
  return fmt::format(
      "# Partners, with no labels\n\n"
      "If nine couples in ten are of mixed sex, the mix of the predicted pairs limits how many of "
      "them can be couples. A low bound shows that they are something else. A high one proves "
      "nothing, and neither means anything where most couples are not mixed.\n\n"
      "| Pairs of known sex | How many | Of mixed sex | Couples, at most |\n"
      "| --- | --- | --- | --- |\n{}{}{}{}",
      friendships.Row("All friendships"), candidates.Row("Each ego and its best candidate"),
      closest.Row("`closest` verdicts"),
      model->calibrated() ? partners.Row("`partner` verdicts") : "");
}

}  // namespace kith
