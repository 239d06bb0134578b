#include "stream/service/fetched_events.h"

#include <algorithm>

#include "base/text.h"
#include "stream/codec/log_order.h"

namespace kith {

void PlaceEvents(Origin origin, const Fetched& record, Reading& reading, v1::SnapshotLog& log) {
  PutInLogOrder(reading, origin, log);
  for (Event& event : reading.events) {
    if (event.stamp.position == 0) event.stamp.position = origin.At(record.offset);
    if (!record.value) event.tombstone = origin;
  }
}

std::optional<Time> TimestampOf(const Fetched& record, Time today) {
  const absl::StatusOr<Time> stamped =
      TimeFromUnix(record.timestamp_ms / 1000, record.timestamp_ms % 1000 * 1'000'000);
  if (record.timestamp_ms < 0 || !stamped.ok() || *stamped > today + kMaxClockLead)
    return std::nullopt;
  return *stamped;
}

Reading& ReadRecord(RecordReader& reader, const Fetched& record, Time stamped) {
  Reading& reading = reader.Read(record.key, record.value, stamped);
  for (Event& event : reading.events) {
    if (event.stamp.time == Time::min()) event.stamp.time = stamped;
  }
  return reading;
}

void RefusePartial(Reading& reading) {
  const auto is_row = [](const Event& event) { return event.kind == Event::Kind::kProfileCreated; };
  if (reading.lacking.empty() || std::ranges::any_of(reading.events, [](const Event& event) {
        return event.kind == Event::Kind::kProfileDeleted && !event.scheduled;
      })) {
    return;
  }
  reading.fault.Update(
      BadInput("the record has no `{}`, and compaction will drop the one that had. Send whole "
               "records, with null for what is unknown",
               reading.lacking));
  // What withholds is kept. The rest does not count as the profile's row.
  std::erase_if(reading.events, [&](const Event& event) { return event.allowed; });
  for (Event& event : reading.events) {
    if (is_row(event)) event.lists_age = false;
  }
}

void RefuseAgeless(const Fetched& record, const Facts& facts, Time today, Reading& reading) {
  if (reading.events.empty() || reading.events.front().kind != Event::Kind::kProfileCreated) return;
  Event& event = reading.events.front();
  event.key = static_cast<std::uint32_t>(StableHash(record.key.value_or(""))) | 1;
  const Profile& known = facts.profile(facts.names().Find(event.id));
  if (!known.age.stated() || known.age_key != event.key || AgeIn(event, today).stated()) return;
  reading.events.clear();
  reading.fault.Update(
      BadInput("profile_created has no age, and compaction will drop the record with its key that "
               "had one. Give "
               "the age in each, or give those with an age a key of their own"));
}

}  // namespace kith
