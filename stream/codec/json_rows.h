// Rows that arrive as JSON: the user's own objects, Debezium's change events, and tombstones.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "stream/codec/json_columns.h"
#include "stream/codec/record.h"

namespace kith {

class JsonRows {
 public:
  using Bytes = RecordReader::Bytes;

  explicit JsonRows(Mapping mapping) : columns_(mapping), reader_(std::move(mapping), false) {}

  // Fills all of `reading` but its fault, which it returns.
  absl::Status Read(Bytes key, Bytes value, Time now, Reading& reading);

  const Mapping& mapping() const { return reader_.mapping(); }
  absl::Status CheckColumnsSeen() const;

 private:
  absl::Status ReadContents(const Contents& contents, Bytes key, Reading& reading);
  absl::Status ReadRow(JsonObject object, JsonColumns::Pick pick, Bytes key,
                       std::vector<Event>& events);
  absl::Status ReadTombstone(Bytes key, std::vector<Event>& events);
  absl::Status ReadChange(const RowChange& change, Bytes key, Reading& reading);
  absl::Status ReadAfter(const RowChange& change, Bytes key, std::vector<Event>& events);
  // Puts the ids that the row had into `old_`, if the record tells them.
  bool FindOldIds(const RowChange& change, Bytes key);
  // The same from a key. Returns how many fields that has, or 0.
  std::size_t FindIdsInKey(std::string_view key);
  bool KeyHasAnId(std::string_view key);

  JsonColumns columns_;
  RowReader reader_;
  EnvelopeOpener values_, keys_;
  Time now_;
  Row row_, old_;
  std::string key_id_;
  bool keys_are_not_ids_ = false, has_changes_ = false, said_default_ = false;
  absl::flat_hash_set<std::string>
      rows_with_zero_;  // whose id really is one, where there are no keys
};

}  // namespace kith
