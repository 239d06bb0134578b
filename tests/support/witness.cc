#include "tests/support/witness.h"

#include <algorithm>

#include "kith/v1/model.pb.h"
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

// Changes of the closest friend, and all the others, each lead from the old verdict to the new.
bool Explains(std::span<const v1::Change> changes, Topic topic, const std::string& old_bytes,
              const std::string& new_bytes) {
  const auto subjects = [&](const std::string& bytes) {
    const bool closest = topic == Topic::kPartners &&
                         As<v1::PartnerVerdict>(bytes).verdict() == v1::PartnerVerdict::closest;
    std::array<std::string, 2> both;
    both[closest ? 1 : 0] = SubjectOf(topic, bytes);
    return both;
  };
  std::array<std::string, 2> now = subjects(old_bytes);
  for (const v1::Change& change : changes) {
    const bool moved = change.before() != change.after() ||
                       change.kind() == v1::Change::relationship_declared ||
                       change.kind() == v1::Change::relationship_at_risk;
    std::string& subject = now[change.kind() == v1::Change::closest_changed ? 1 : 0];
    if (!moved || std::exchange(subject, change.after()) != change.before()) return false;
  }
  return now == subjects(new_bytes);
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
    if (record.topic == Topic::kProgress) {
      const bool known =
          record.value ? (waits.insert(record.key), true) : waits.erase(record.key) > 0;
      if (known) continue;
      return Failure("a wait ends that has not begun");
    }
    if (record.topic == Topic::kModels) {
      if (As<v1::PartnerModel>(*record.value).revision() == ++models) continue;
      return Failure("model {} has another revision", models);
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
    const std::size_t first = i + 1;
    while (transaction[i + 1].topic == Topic::kChanges) ++i;
    KITH_RETURN_IF_ERROR(
        SeeVerdict(record, std::span(transaction).subspan(first, i + 1 - first), news));
  }
  return absl::OkStatus();
}

absl::Status Witness::SeeVerdict(const Record& record, std::span<const Record> said, bool news) {
  const auto& [topic, key, value] = record;
  const std::string old_bytes = live[{topic, key}];
  live[{topic, key}] = value.value_or("");
  if (!value) live.erase({topic, key});
  if (old_bytes == value.value_or("")) {
    return Failure("{} of {} is published again unchanged", NameOf(topic), key);
  }
  const std::string before = SubjectOf(topic, old_bytes);
  const std::string after = SubjectOf(topic, value.value_or(""));

  if (!said.empty()) {
    std::vector<v1::Change> told;
    for (const Record& change : said)
      kinds.insert(told.emplace_back(As<v1::Change>(*change.value)).kind());
    changes += told.size();
    if (said.back().key == key && Explains(told, topic, old_bytes, value.value_or("")))
      return absl::OkStatus();
    return Failure("{} went from '{}' to '{}', and its last change says {}", key, before, after,
                   told.back().ShortDebugString());
  }
  if (!news || before == after || topic == Topic::kTies || withheld.contains(key) ||
      withheld.contains(before) || (before.empty() && withheld.contains(after))) {
    return absl::OkStatus();
  }
  if (topic == Topic::kPatterns && before.empty()) return absl::OkStatus();
  if (topic == Topic::kHouseholds) {
    const auto is_withheld = [&](const std::string& id) { return withheld.contains(id); };
    if (std::ranges::any_of(As<v1::HouseholdVerdict>(old_bytes).housemates(), is_withheld)) {
      return absl::OkStatus();
    }
    if (std::ranges::any_of(As<v1::HouseholdVerdict>(value.value_or("")).housemates(),
                            is_withheld)) {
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
