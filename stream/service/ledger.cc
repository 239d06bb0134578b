#include "stream/service/ledger.h"

#include <algorithm>
#include <charconv>

#include <absl/container/flat_hash_map.h>

#include "infer/partner/model.h"
#include "kith/v1/outputs.pb.h"
#include "stream/codec/encoder.h"

namespace kith {
namespace {

constexpr std::string_view kShardKey = "shard/";

absl::Status Damaged(Topic topic, std::string_view how) {
  return Failure("the {} topic was deleted or damaged: {}. A new --prefix starts afresh",
                 NameOf(topic), how);
}

absl::Status TakeProgress(std::string_view key, std::optional<std::string_view> value,
                          Ledger& ledger) {
  if (!value && key.starts_with(kWaitKeyPrefix)) {
    ledger.past.waits.erase(std::string(key));
    return absl::OkStatus();
  }
  v1::Progress record;
  if (!value || !Parse(*value, record) || record.version() == 0) {
    return Damaged(Topic::kProgress, "a record is not Kith's");
  }
  if (record.version() > kTopicsVersion) {
    return Failure("the topics have format {}, from a newer Kith; this one reads up to {}",
                   record.version(), kTopicsVersion);
  }
  if (record.has_wait()) ledger.past.waits[std::string(key)] = record.wait();
  if (record.has_layout()) ledger.layout = record.layout();
  if (std::uint32_t index = 0; record.has_shard() && key.starts_with(kShardKey)) {
    std::from_chars(key.begin() + kShardKey.size(), key.end(), index);
    ledger.shards[index] = record.shard();
  }
  return absl::OkStatus();
}

// A tie's tombstone does not say whose it is, but removes only what has been kept.
bool BelongsTo(Shard shard, Topic topic, std::string_view key,
               std::optional<std::string_view> value) {
  if (topic == Topic::kHouseholds) return shard.HasGlobalJobs();
  if (topic != Topic::kTies) return shard.Owns(key);
  v1::Tie tie;
  return shard.count == 1 || !value || !Parse(*value, tie) || shard.Owns(tie.ego());
}

Output Record(std::string key, std::unique_ptr<v1::Progress> record) {
  record->set_version(kTopicsVersion);
  return {Topic::kProgress, std::move(key), std::move(record)};
}

}  // namespace

absl::StatusOr<Ledger> Ledger::Read(Broker& broker, std::optional<Shard> verdicts_of) {
  std::vector<Topic> topics = {Topic::kProgress};
  if (verdicts_of) {
    topics.push_back(Topic::kModels);
    topics.insert(topics.end(), kVerdictTopics.begin(), kVerdictTopics.end());
  }
  std::optional<std::string> model;
  Ledger ledger;
  absl::flat_hash_map<std::pair<Topic, std::string>, std::string> live;
  const auto take = [&](Topic topic, std::string_view key, std::optional<std::string_view> value) {
    if (topic == Topic::kProgress) return TakeProgress(key, value, ledger);
    if (topic == Topic::kModels) {
      model = value;
      return absl::OkStatus();
    }
    ledger.any_verdicts = true;
    if (!BelongsTo(*verdicts_of, topic, key, value)) return absl::OkStatus();
    if (value) {
      live[{topic, std::string(key)}] = *value;
    } else {
      live.erase(std::pair(topic, std::string(key)));
    }
    return absl::OkStatus();
  };
  KITH_RETURN_IF_ERROR(broker.ReadBack(topics, take));
  if (model) {
    KITH_ASSIGN_OR_RETURN(ledger.past.learned_partners, ParseModelRecord(*model));
  }

  // Each record is held once, and as protobuf, which is a fraction of the size of a message.
  for (auto entry = live.begin(); entry != live.end();) {
    auto node = live.extract(entry++);
    auto& [topic, key] = node.key();
    const std::unique_ptr<Message> value = NewValue(topic);
    if (!Parse(node.mapped(), *value)) return Damaged(topic, "a record is not Kith's");
    ledger.past.records.push_back({topic, std::move(key), value->SerializeAsString()});
  }
  std::ranges::sort(ledger.past.records, {},
                    [](const Past::Record& record) { return std::tie(record.topic, record.key); });
  return ledger;
}

absl::StatusOr<v1::ShardProgress> Ledger::ProgressOf(Shard shard) const {
  const auto own = shards.find(shard.index);
  const bool inherits = own == shards.end() || own->second.generation() != layout->generation();
  v1::ShardProgress progress = inherits ? layout->inherited() : own->second;
  progress.set_generation(layout->generation());
  for (const Topic topic : kVerdictTopics) {
    const auto found =
        static_cast<std::uint64_t>(std::ranges::count(past.records, topic, &Past::Record::topic));
    const std::uint64_t expected =
        std::exchange((*progress.mutable_live_keys())[NameOf(topic)], found);
    if (!inherits && found != expected) {
      return Damaged(
          topic, fmt::format("it has {} keys of this shard, and should have {}", found, expected));
    }
  }
  return progress;
}

// While closed, `shards` is still the old count, and `inherited` what that generation began with.
v1::Layout Ledger::Closed(std::uint32_t count) const {
  v1::Layout closed = *layout;
  if (closed.open()) closed.set_generation(closed.generation() + 1);
  closed.set_open(false);
  closed.set_most_shards(std::max(closed.most_shards(), count));
  return closed;
}

v1::Layout Ledger::Reopened(std::uint32_t count) const {
  std::map<Partition, v1::Position> floors;
  std::vector<const v1::ShardProgress*> olds;
  v1::ShardProgress merged;
  for (std::uint32_t index = 0; index < layout->shards(); ++index) {
    const auto own = shards.find(index);
    const bool recorded =
        own != shards.end() && own->second.generation() + 1 == layout->generation();
    const v1::ShardProgress& old = recorded ? own->second : layout->inherited();
    if (index == 0) merged = old;  // for what the global jobs record
    merged.set_caught_up(merged.caught_up() && old.caught_up());
    olds.push_back(&old);
    if (old.settings() != merged.settings()) merged.clear_settings();
    for (const v1::Position& position : old.floor()) {
      v1::Position& highest = floors[{position.topic(), position.partition()}];
      if (position.offset() >= highest.offset()) highest = position;
    }
  }
  merged.clear_live_keys();
  merged.clear_scorecard();  // every new shard would take it for its own
  merged.clear_floor();
  Positions& unjudged = *merged.mutable_unjudged_from()->mutable_positions();
  unjudged.Clear();
  for (const auto& [partition, floor] : floors) {
    *merged.add_floor() = floor;
    std::int64_t least = floor.offset();
    for (const v1::ShardProgress* old : olds) {
      const auto own = std::ranges::find(UnjudgedFrom(*old), partition, PartitionOf);
      least = std::min(least, own == UnjudgedFrom(*old).end() ? 0 : own->offset());
    }
    AddPosition(unjudged, partition, least);
  }

  v1::Layout open = *layout;
  open.set_open(true);
  open.set_shards(count);
  *open.mutable_inherited() = merged;
  return open;
}

absl::StatusOr<std::shared_ptr<const PartnerModel>> ParseModelRecord(std::string_view value) {
  v1::PartnerModel message;
  if (!Parse(value, message)) message.Clear();
  auto model = PartnerModel::From(std::move(message));
  return model.ok() ? model
                    : Damaged(Topic::kModels, "a record is not a model that this Kith reads");
}

Output ModelRecord(const PartnerModel& model) {
  return {Topic::kModels, "partners", std::make_unique<v1::PartnerModel>(model.message())};
}

Output LayoutRecord(const v1::Layout& layout) {
  auto record = std::make_unique<v1::Progress>();
  *record->mutable_layout() = layout;
  return Record("layout", std::move(record));
}

Output ProgressRecord(Shard shard, const v1::ShardProgress& progress) {
  auto record = std::make_unique<v1::Progress>();
  *record->mutable_shard() = progress;
  return Record(fmt::format("{}{}", kShardKey, shard.index), std::move(record));
}

}  // namespace kith
