#include "app/study_input.h"

#include <algorithm>

#include "app/command.h"
#include "app/input_flags.h"
#include "base/log.h"
#include "state/fact_store.h"
#include "stream/codec/row_deletions.h"
#include "stream/kafka/kafka.h"
#include "stream/service/fetched_events.h"

namespace kith {
namespace {

constexpr std::uint64_t kRecordsPerProgress = 1 << 16;

// Hands each declaration to `visit`, and withdraws it from the state.
void TakeDeclarations(State& state, Labels::Visit visit) {
  const Names& names = state.names();
  const auto take = [&](Event event, Stamp stamp) {
    event.stamp = stamp;
    event.timed = stamp.time > Time::min();
    visit(event);
    ++stamp.position;
    state.Apply({.kind = event.kind, .stamp = stamp, .id = event.id});
  };
  for (const ProfileId id : names.Sorted()) {
    const Profile& profile = state.facts().profile(id);
    if (profile.status != v1::unknown) {
      take({.kind = Event::Kind::kRelationshipDeclared,
            .status = profile.status,
            .id = names[id],
            .other = names.Exists(profile.partner) ? names[profile.partner] : std::string_view()},
           profile.relationship_stamp);
    }
    if (!profile.household.empty()) {
      take({.kind = Event::Kind::kHouseholdDeclared, .id = names[id], .label = profile.household},
           profile.household_stamp);
    }
  }
}

}  // namespace

void StudyInput::Declare(Flags& flags) {
  DeclareFileOptions(flags, files_);
  flags.Text("--backup", "FILE", backup_, "Read the facts in this file from `kith backup`");
  DeclareKafka(flags, kafka_);
  flags.Named("--brokers").required = false;
  flags.Named("--brokers").help = "Read the input topics of `serve` on these brokers, to their end";
  DeclareInputTopics(flags, topics_);
  DeclarePrefix(flags, kafka_);
  flags.Finally([this] { return Settle(); });
}

absl::Status StudyInput::Settle() {
  if (kafka_.brokers.empty()) {
    if (!topics_.empty()) return WrongCall("--input needs --brokers");
    return backup_.empty() ? SettleFiles(files_) : absl::OkStatus();
  }
  if (!backup_.empty()) return WrongCall("give --backup or --brokers, and not both");
  KITH_RETURN_IF_ERROR(SettleInputTopics(files_.mappings, topics_));
  topic_mappings_ = std::exchange(files_.mappings, {});
  if (topics_.empty()) topics_.push_back(kafka_.prefix + ".events");
  return absl::OkStatus();
}

absl::StatusOr<Labels> StudyInput::Read(State& state, EventLog* history) const {
  if (!backup_.empty()) {
    KITH_RETURN_IF_ERROR(ReadBackup(backup_, [&](Disk& disk) {
      return FactStore(disk, state.mutable_facts()).Load().status();
    }));
    history = nullptr;
  }
  const auto apply = [&](const Event& event) {
    state.Apply(event);
    if (history) history->Add(event);
  };
  absl::StatusOr<Labels> labels = Labels::Read(files_, apply, [&](Labels::Visit visit) {
    if (!backup_.empty()) TakeDeclarations(state, visit);
    return ReadTopics(visit);
  });
  if (labels.ok()) state.Step([](const StepChanges&) {});
  return labels;
}

absl::Status StudyInput::ReadTopics(Labels::Visit visit) const {
  std::uint64_t records = 0;
  std::uint64_t bad = 0;
  RowDeletions deletions(files_.today);
  for (const std::string& topic : topics_) {
    KITH_ASSIGN_OR_RETURN(std::vector<Mapping> mappings, topic_mappings_.ForTopic(topic));
    KITH_ASSIGN_OR_RETURN(const auto reader, RecordReader::Create(std::move(mappings)));
    const std::uint64_t table = topic_mappings_.Fingerprint(topic);
    std::map<std::size_t, v1::SnapshotLog> logs;  // by partition
    KITH_RETURN_IF_ERROR(TailTopic(kafka_, topic, true, [&](const Fetched& record) {
      if (record.at_end) return absl::OkStatus();
      Reading& reading =
          ReadRecord(*reader, record, TimestampOf(record, files_.today).value_or(files_.today));
      bad += reading.fault.ok() ? 0 : 1;
      PlaceEvents(Origin::Of(topic, static_cast<std::int32_t>(record.partition)), record, reading,
                  logs[record.partition]);
      for (Event& event : reading.events) deletions.Take(event, table, visit);
      if (++records % kRecordsPerProgress == 0)
        ShowProgress(fmt::format("reading: {} records", records));
      return absl::OkStatus();
    }));
  }
  deletions.Finish(visit);
  if (bad > 0) Warn("passed over {} bad records; `kith check` says why", bad);
  return absl::OkStatus();
}

}  // namespace kith
