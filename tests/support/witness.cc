#include "tests/support/witness.h"

#include <algorithm>

#include "kith/v1/outputs.pb.h"
#include "kith/v1/progress.pb.h"

namespace kith {
namespace {

template <class Value>
Value As(const std::string& bytes) {
  Value value;
  value.ParseFromString(bytes);
  return value;
}

}  // namespace

std::string SubjectOf(Topic topic, const std::string& bytes) {
  if (topic == Topic::kPartners) return As<v1::PartnerVerdict>(bytes).candidate();
  if (topic == Topic::kHouseholds) return As<v1::HouseholdVerdict>(bytes).household();
  if (topic == Topic::kTies) return bytes;
  return bytes.empty() ? ""
                       : v1::PatternVerdict::Pattern_Name(As<v1::PatternVerdict>(bytes).pattern());
}

absl::Status Witness::See(const std::vector<Record>& transaction) {
  const auto progress = As<v1::Progress>(transaction.back().value.value_or(""));
  if (transaction.back().topic != Topic::kProgress) {
    return Failure("a transaction has no progress record");
  }
  if (!progress.has_shard()) return absl::OkStatus();
  const bool news =
      std::exchange(caught_up_[{transaction.back().key, progress.shard().generation()}],
                    progress.shard().caught_up());

  for (std::size_t i = 0; i + 1 < transaction.size(); ++i) {
    const Record& record = transaction[i];
    if (record.topic == Topic::kChanges) {
      return Failure("a change of {} comes without its verdict", record.key);
    }
    if (record.topic == Topic::kRejected) {
      const auto rejection = As<v1::Rejection>(*record.value);
      rejections.emplace(rejection.partition(), rejection.offset());
      continue;
    }
    for (const v1::Position& floor : progress.shard().floor()) {
      if (std::exchange(floors_[{record.topic, record.key}][floor.partition()], floor.offset()) >
          floor.offset()) {
        return Failure("a verdict on {} goes back to older input", record.key);
      }
    }
    const bool announced = transaction[i + 1].topic == Topic::kChanges;
    KITH_RETURN_IF_ERROR(SeeVerdict(record, announced ? &transaction[++i] : nullptr, news));
  }
  return absl::OkStatus();
}

absl::Status Witness::SeeVerdict(const Record& record, const Record* next, bool news) {
  const auto& [topic, key, value] = record;
  const std::string old_bytes = live[{topic, key}];
  live[{topic, key}] = value.value_or("");
  if (!value) live.erase({topic, key});
  if (old_bytes == value.value_or("")) {
    return Failure("{} of {} is published again unchanged", NameOf(topic), key);
  }
  const std::string before = SubjectOf(topic, old_bytes);
  const std::string after = SubjectOf(topic, value.value_or(""));

  if (next) {
    ++changes;
    const auto change = As<v1::Change>(*next->value);
    const bool moved = before != after || change.kind() == v1::Change::relationship_declared ||
                       change.kind() == v1::Change::relationship_at_risk;
    kinds.insert(change.kind());
    if (next->key == key && change.before() == before && change.after() == after && moved) {
      return absl::OkStatus();
    }
    return Failure("{} went from '{}' to '{}', and its change says {}", key, before, after,
                   change.ShortDebugString());
  }
  if (!news || before == after || topic == Topic::kTies || withheld.contains(key) ||
      withheld.contains(before)) {
    return absl::OkStatus();
  }
  if (topic == Topic::kPatterns && before.empty()) return absl::OkStatus();
  if (topic == Topic::kHouseholds) {
    const auto is_withheld = [&](const std::string& id) { return withheld.contains(id); };
    if (std::ranges::any_of(As<v1::HouseholdVerdict>(old_bytes).housemates(), is_withheld)) {
      return absl::OkStatus();
    }
    if (before.empty() && As<v1::HouseholdVerdict>(*value).housemates().empty()) {
      return absl::OkStatus();
    }
  }
  return Failure("{} of {} went from '{}' to '{}' with no change record", NameOf(topic), key,
                 before, after);
}

}  // namespace kith
