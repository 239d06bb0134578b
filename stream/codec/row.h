// The events that one row stands for, whether it came from a table, from JSON or from a database.
#pragma once

#include <vector>

#include "state/event.h"
#include "stream/codec/mapping.h"

namespace kith {

// A row's cells, by what they mean. Empty is unknown.
struct Row {
  ByField<std::string_view> cells{};
  std::vector<AttributeView> attributes{};
};

class RowReader {
 public:
  // The mapping must say what its rows are. Only with `quotes_times` may an error quote a cell.
  RowReader(Mapping mapping, bool quotes_times);

  // Appends the row's events, which point into it. A bad row has none, unless the mapping has a
  // consent or an age: dropping those would expose somebody, so whatever can be read is kept, and
  // a consent that cannot be read is refused.
  absl::Status Read(const Row& row, std::vector<Event>& events) const;
  // Appends what follows when the row is deleted. Only its ids matter.
  absl::Status ReadDeletion(const Row& row, std::vector<Event>& events) const;

  const Mapping& mapping() const { return mapping_; }
  bool of_pairs() const { return *mapping_.rows < Rows::kProfiles; }
  // Whether a bad row is kept in part.
  bool protects() const { return protects_; }

 private:
  enum class Op : std::uint8_t { kAdd, kRemove, kSkip };

  absl::Status ReadPair(const Row& row, Op op, Event event, std::vector<Event>& events) const;
  absl::Status ReadProfile(const Row& row, Op op, Event event, std::vector<Event>& events) const;
  absl::Status ReadAttributes(const Row& row, Event event, std::vector<Event>& events) const;
  absl::Status ReadDeclarations(const Row& row, Event event, std::vector<Event>& events) const;

  absl::StatusOr<Correction> ReadCorrection(const Row& row) const;
  absl::StatusOr<Op> ReadOp(const Row& row) const;
  absl::StatusOr<Time> ReadTime(const Row& row, Field field) const;
  std::optional<bool> ReadTruth(std::string_view cell) const;
  // Which of `ours` the cell means, or an empty view.
  std::string_view Translate(std::string_view cell,
                             std::initializer_list<std::string_view> ours) const;

  Mapping mapping_;
  bool quotes_times_;
  bool protects_;
};

}  // namespace kith
