// From a record that was fetched from Kafka to its events, each with its time and its place.
#pragma once

#include "kith/v1/progress.pb.h"
#include "state/facts.h"
#include "stream/codec/record.h"
#include "stream/service/broker.h"

namespace kith {

// Nullopt if the record has none, or one that is past tomorrow.
std::optional<Time> TimestampOf(const Fetched& record, Time today);
// Reads a record, with `stamped` standing in for any time that it lacks.
Reading& ReadRecord(RecordReader& reader, const Fetched& record, Time stamped);
// For a compacted topic, where the record would displace the one that gave an age or a consent.
void RefusePartial(Reading& reading);
// The same for Kith's own events. The age would stay for now, but not in a state that is rebuilt
// after compaction.
void RefuseAgeless(const Fetched& record, const Facts& facts, Time today, Reading& reading);

// Gives a record's events their place in the order of all input.
void PlaceEvents(Origin origin, const Fetched& record, Reading& reading, v1::SnapshotLog& log);

}  // namespace kith
