// What the engine knows of a profile, a pair or a household. An id that is unknown, erased or opted
// out gets the same NotFound. These run on the engine's thread.
#pragma once

#include "kith/v1/api.pb.h"
#include "stream/engine/engine.h"

namespace kith {

// Only another replica can answer.
absl::Status Elsewhere(std::uint32_t shard);
std::optional<std::uint32_t> ShardNamedBy(const absl::Status& status);

absl::StatusOr<ProfileId> FindShown(const Engine& engine, const std::string& id);

absl::StatusOr<v1::ProfileAnswer> AnswerProfile(const Engine& engine, const std::string& id);
// The dispersion is left out if this replica does not keep a's circle.
absl::StatusOr<v1::PairAnswer> AnswerPair(const Engine& engine, const std::string& a,
                                          const std::string& b);
// Up to `limit` members whose ids come after `cursor`.
absl::StatusOr<v1::HouseholdAnswer> AnswerHousehold(const Engine& engine,
                                                    const std::string& household,
                                                    const std::string& cursor, std::size_t limit);

}  // namespace kith
