#include "app/http/answers.h"

#include <absl/strings/numbers.h>

#include "base/timestamp.h"
#include "stream/engine/public_view.h"

namespace kith {
namespace {

constexpr std::size_t kClosestShown = 5;

void AddPartner(const Engine& engine, ProfileId ego, v1::ProfileAnswer& answer) {
  if (auto partner = engine.partners()->Describe(ego))
    *answer.mutable_partner() = *std::move(partner);
  for (const auto& [id, share] : engine.partners()->rankings().Closest(ego, kClosestShown)) {
    v1::ProfileAnswer::RankedFriend& ranked = *answer.add_closest();
    ranked.set_id(engine.state().names()[id]);
    ranked.set_share(share);
  }
}

}  // namespace

absl::Status Elsewhere(std::uint32_t shard) { return absl::OutOfRangeError(std::to_string(shard)); }

std::optional<std::uint32_t> ShardNamedBy(const absl::Status& status) {
  std::uint32_t shard = 0;
  return absl::IsOutOfRange(status) && absl::SimpleAtoi(status.message(), &shard)
             ? std::optional(shard)
             : std::nullopt;
}

absl::StatusOr<ProfileId> FindShown(const Engine& engine, const std::string& id) {
  const ProfileId found = PublicView(engine.state()).Find(id);
  if (found == kNobody) return absl::NotFoundError("there is no such profile");
  return found;
}

absl::StatusOr<v1::ProfileAnswer> AnswerProfile(const Engine& engine, const std::string& id) {
  KITH_ASSIGN_OR_RETURN(const ProfileId ego, FindShown(engine, id));
  const Profile& profile = engine.state().facts().profile(ego);
  const EngineOptions& options = engine.options();
  v1::ProfileAnswer answer;
  answer.set_id(id);
  for (const auto& [name, value] : profile.attributes) (*answer.mutable_attributes())[name] = value;
  if (profile.created_at) *answer.mutable_created_at() = ToTimestamp(*profile.created_at);
  answer.set_friends(engine.state().graph().lists().degree(ego));
  answer.set_shard(options.shard.OwnerOf(id));

  if (answer.shard() != options.shard.index) {
    if (options.partners) (*answer.mutable_elsewhere())["partner"] = answer.shard();
    if (options.patterns) (*answer.mutable_elsewhere())["pattern"] = answer.shard();
  } else {
    if (engine.partners()) AddPartner(engine, ego, answer);
    if (const auto kind = engine.patterns() ? engine.patterns()->KindOf(ego) : std::nullopt) {
      v1::PatternVerdict& pattern = *answer.mutable_pattern();
      pattern.set_id(id);
      pattern.set_pattern(kind->pattern);
      if (kind->cluster) pattern.set_cluster(*kind->cluster);
      engine.patterns()->NumbersOf(ego).CopyTo(pattern);
    }
  }
  if (!options.shard.HasGlobalJobs()) (*answer.mutable_elsewhere())["household"] = 0;
  if (auto household = engine.households() ? engine.households()->Describe(ego) : std::nullopt) {
    *answer.mutable_household() = *std::move(household);
  }
  return answer;
}

absl::StatusOr<v1::PairAnswer> AnswerPair(const Engine& engine, const std::string& a,
                                          const std::string& b) {
  KITH_ASSIGN_OR_RETURN(const ProfileId ego, FindShown(engine, a));
  KITH_ASSIGN_OR_RETURN(const ProfileId other, FindShown(engine, b));
  if (ego == other) return WrongCall("a pair needs two profiles");
  const Graph& graph = engine.state().graph();
  const Slot slot = graph.lists().Find(ego, other);
  v1::PairAnswer answer;
  answer.set_a(a);
  answer.set_b(b);
  answer.set_common_neighbours(static_cast<std::uint32_t>(graph.lists().Common(ego, other).size()));
  answer.set_tied(slot != kNoSlot);
  if (answer.tied() && graph.Tracks(ego)) {
    const PublicTie tie = PublicView(engine.state()).TieAt(ego, slot);
    if (tie.dispersion) answer.set_dispersion(*tie.dispersion);
  }
  return answer;
}

absl::StatusOr<v1::HouseholdAnswer> AnswerHousehold(const Engine& engine,
                                                    const std::string& household,
                                                    const std::string& cursor, std::size_t limit) {
  if (!engine.options().shard.HasGlobalJobs()) return Elsewhere(0);
  const HouseholdPublisher* const households = engine.households();
  const Housemates members =
      households ? households->MembersOf(ParseHouseholdId(household)) : Housemates();
  if (members.empty()) return absl::NotFoundError("there is no such household");

  const Names& names = engine.state().names();
  v1::HouseholdAnswer answer;
  answer.set_household(household);
  answer.set_size(static_cast<std::uint32_t>(members.size()));
  auto member =
      std::ranges::upper_bound(members, cursor, {}, [&](ProfileId id) { return names[id]; });
  for (; member != members.end() && limit > 0; ++member, --limit) {
    *answer.add_members() = households->Describe(*member, members);
  }
  if (member != members.end()) answer.set_next(names[member[-1]]);
  return answer;
}

}  // namespace kith
