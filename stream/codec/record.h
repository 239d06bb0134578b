// Reads the records of one topic, or the lines of one file of JSON: Kith's own events or, under a
// mapping, the user's JSON and Debezium's. No fault quotes an id or an attribute.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stream/codec/decoder.h"
#include "stream/codec/mapping.h"

namespace kith {

// Where in the life of a database's change feed a record stands.
enum class FeedPhase : std::uint8_t {
  kUnknown,
  kChange,
  kSnapshot,  // one that runs while no changes flow
  kEndOfTable,
  kEndOfSnapshot,
  kLooseSnapshot,  // one that runs among the changes, and marks no end
};

// What one record says. Its views last until the next is read.
struct Reading {
  bool from_snapshot() const { return phase >= FeedPhase::kSnapshot; }

  // Their time is Time::min() where the record gives none. Their position is 0, unless it is what
  // tells an interaction from a repeat of it.
  std::vector<Event> events;
  absl::Status fault;  // a bad record may still have events: see RowReader::Read
  FeedPhase phase = FeedPhase::kUnknown;
  std::string_view connector;
  // Of a database's record.
  Time source_time = Time::min();
  std::optional<std::uint64_t> log_place{};
  bool deletes = false, first_row = false;

  std::string_view
      lacking{};         // a mapped column with an age or a consent that the record leaves out
  std::string remark{};  // what a user should know of all such records
};

class JsonRows;

class RecordReader {
 public:
  using Bytes = std::optional<std::string_view>;

  // With no mapping, records are Kith's own events.
  static absl::StatusOr<std::unique_ptr<RecordReader>> Create(std::vector<Mapping> mappings);
  ~RecordReader();

  // A record with no value is a tombstone. Its events say what its key names. A time that is over a
  // day past `now` is a fault.
  Reading& Read(Bytes key, Bytes value, Time now);
  Reading& ReadLine(std::string_view json, Time now);

  bool mapped() const { return rows_ != nullptr; }
  // Null for Kith's own events.
  const Mapping* mapping() const;
  std::string Describe() const;
  // Fails if there were rows, and none of them had some column of the mapping.
  absl::Status CheckColumnsSeen() const;

 private:
  RecordReader();
  void Clear();
  void Take(const absl::StatusOr<Event>& event, Time now);
  void Salvage(Event event);

  EventDecoder events_;
  std::unique_ptr<JsonRows> rows_;
  Reading reading_;
  std::vector<AttributeView> ages_;
};

}  // namespace kith
