// Rows that arrive as JSON: the user's own objects, Debezium's change events, and tombstones.
#pragma once

#include "stream/codec/json_columns.h"
#include "stream/codec/record.h"

namespace kith {

class JsonRows {
 public:
  using Bytes = RecordReader::Bytes;

  explicit JsonRows(Mapping mapping) : columns_(mapping), reader_(std::move(mapping), false) {}

  // Fills all of `reading` but its fault, which it returns.
  absl::Status Read(Bytes key, Bytes value, Reading& reading);

  const Mapping& mapping() const { return reader_.mapping(); }
  absl::Status CheckColumnsSeen() const;

 private:
  absl::Status ReadRow(JsonObject object, JsonColumns::Pick pick, std::vector<Event>& events);
  absl::Status ReadTombstone(Bytes key, std::vector<Event>& events);
  absl::Status ReadChange(const RowChange& change, Bytes key, Reading& reading);
  absl::Status ReadAfter(const RowChange& change, Bytes key, std::vector<Event>& events);
  // Puts the ids that the row had into `old_`, if the record tells them.
  bool FindOldIds(const RowChange& change, Bytes key);
  bool FindIdsInKey(std::string_view key);

  JsonColumns columns_;
  RowReader reader_;
  EnvelopeOpener values_, keys_;
  Row row_, old_;
};

}  // namespace kith
