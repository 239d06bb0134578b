#include "stream/service/snapshots.h"

#include <algorithm>
#include <map>
#include <vector>

namespace kith {
namespace {

struct Table {
  std::string connector;
  std::int64_t row_at = 0, done_at = 0;
  std::int64_t first_row_at = 0, other_row_at = 0;
  bool empty = true;
};

}  // namespace

void NoteRecord(const Fetched& record, const Reading& reading, v1::SnapshotLog& log) {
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

  const bool in_run = reading.phase >= kSnapshot && reading.phase != kLooseSnapshot;
  const std::int64_t time = std::max<std::int64_t>(Nanos(reading.source_time), 0);
  if (in_run && (!log.in_run() || reading.first_row)) log.set_run_began(time);
  if (in_run && reading.first_row) log.set_table_began(time);
  if (in_run && reading.phase != kSnapshot) {
    log.set_table_ended_before(log.table_ended());
    log.set_table_ended(time);
  }
  log.set_in_run(reading.phase == kSnapshot);
  log.set_at_first_row(reading.phase == kSnapshot && reading.first_row);
}

std::optional<SnapshotSpan> LastSnapshot(std::span<const PartitionLog> partitions,
                                         const std::string& topic) {
  std::vector<std::int64_t> ends = {0, 0};
  std::int64_t marked = 0;
  for (const auto& [name, log] : partitions) {
    if (name != topic) continue;
    ends.insert(ends.end(), {log->table_ended(), log->table_ended_before()});
    marked = std::max(marked, log->table_began());
  }
  std::ranges::sort(ends, std::greater());
  const std::int64_t ended = ends[0];
  const std::int64_t before = ends[1];
  if (ended == 0 || marked > ended) return std::nullopt;

  // Where two snapshots follow each other, a partition may not have seen where the second began.
  std::int64_t began = ended;
  for (const auto& [name, log] : partitions) {
    if (name == topic && log->source_time() > before)
      began = std::min(began, std::max(log->run_began(), before + 1));
  }
  return SnapshotSpan{FromNanos(std::max(began, marked)), FromNanos(ended)};
}

std::optional<std::string> AwaitedTopic(std::span<const PartitionLog> partitions, bool rested) {
  std::map<std::string, Table> tables;
  std::map<std::string, std::int64_t> all_done_at;  // by connector
  for (const auto& [topic, log] : partitions) {
    Table& table = tables[topic];
    table.empty &= log->rows_until() == 0 && log->news_until() == 0;
    table.row_at = std::max(table.row_at, log->row_at());
    table.done_at = std::max(table.done_at, log->table_done_at());
    std::int64_t& row_at = log->at_first_row() ? table.first_row_at : table.other_row_at;
    row_at = std::max(row_at, log->row_at());
    if (!log->connector().empty()) table.connector = log->connector();
    all_done_at[log->connector()] = std::max(all_done_at[log->connector()], log->all_done_at());
  }
  // The mark of the very end may be on a table that Kith does not read. It is then enough that each
  // of its own has ended.
  bool under_way = false;
  for (const auto& [topic, table] : tables) {
    if (table.row_at <= all_done_at[table.connector]) continue;
    // A table's only row is marked as its first, and so not as its last.
    const bool overtaken = std::ranges::any_of(tables, [&](const auto& other) {
      return &other.second != &table && other.second.connector == table.connector &&
             other.second.row_at >= table.row_at;
    });
    const bool one_row = table.first_row_at > table.other_row_at && (rested || overtaken);
    if (table.row_at > table.done_at && !one_row) return topic;
    under_way = true;
  }
  for (const auto& [topic, table] : tables) {
    if (under_way && table.empty) return topic;
  }
  return std::nullopt;
}

}  // namespace kith
