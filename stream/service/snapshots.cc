#include "stream/service/snapshots.h"

#include <algorithm>
#include <map>

namespace kith {
namespace {

struct Table {
  std::string connector;
  std::int64_t row_at = 0, done_at = 0;
  bool empty = true;
};

}  // namespace

void NoteRecord(const Fetched& record, Reading& reading, v1::SnapshotLog& log) {
  using enum FeedPhase;
  if (reading.from_snapshot()) {
    log.set_rows_until(record.offset + 1);
  } else {
    log.set_news_until(record.offset + 1);
  }
  if (reading.phase == kUnknown) return;
  if (log.connector() != reading.connector) log.set_connector(std::string(reading.connector));

  const std::int64_t at = std::max<std::int64_t>(record.timestamp_ms, 1);
  if (reading.phase == kSnapshot || reading.phase == kEndOfTable) {
    log.set_row_at(at);
    if (reading.phase == kEndOfTable) log.set_table_done_at(at);
  } else {
    log.set_all_done_at(std::max(at, log.row_at()));
  }

  std::optional<Time> newest;
  if (log.has_source_time()) newest = Time(Duration(log.source_time()));
  reading.OrderAfterSnapshots(newest);
  if (newest) log.set_source_time(newest->time_since_epoch().count());
}

std::optional<std::string> AwaitedTopic(std::span<const PartitionLog> partitions) {
  std::map<std::string, Table> tables;
  std::map<std::string, std::int64_t> all_done_at;  // by connector
  for (const auto& [topic, log] : partitions) {
    Table& table = tables[topic];
    table.empty &= log->rows_until() == 0 && log->news_until() == 0;
    table.row_at = std::max(table.row_at, log->row_at());
    table.done_at = std::max(table.done_at, log->table_done_at());
    if (!log->connector().empty()) table.connector = log->connector();
    all_done_at[log->connector()] = std::max(all_done_at[log->connector()], log->all_done_at());
  }
  // The mark of the very end may be on a table that Kith does not read. It is then enough that each
  // of its own has ended.
  bool under_way = false;
  for (const auto& [topic, table] : tables) {
    if (table.row_at <= all_done_at[table.connector]) continue;
    if (table.row_at > table.done_at) return topic;
    under_way = true;
  }
  for (const auto& [topic, table] : tables) {
    if (under_way && table.empty) return topic;
  }
  return std::nullopt;
}

}  // namespace kith
